import { expect, it } from 'vitest';
import { holdsCredential, isCredentialName, urlCredentials } from '../src/index.js';

it.each([
  'AWS_SECRET_ACCESS_KEY',
  'DB_PASS',
  'adminPassword',
  'api-key',
  'GITHUB_TOKEN',
  'env[SENTRY_DSN].value',
  'licenseKey',
])('takes %s for the name of a credential', (name) => expect(isCredentialName(name)).toBe(true));

it.each([
  'secretName',
  'token-file',
  'tolerations.key',
  'topologyKey',
  'SSH_PUBLIC_KEY',
  'HTTPS_PROXY',
  'compass',
  'charts[external-secrets].version',
])('takes %s for a plain name', (name) => expect(isCredentialName(name)).toBe(false));

it('finds a URL’s password as written and as meant, and a token that stands as its user', () => {
  expect(urlCredentials('at postgres://app:p%40ss@db/app')).toEqual(['p%40ss', 'p@ss']);
  expect(urlCredentials('https://the-token@git.example/a')).toContain('the-token');
  expect(urlCredentials('ssh://git@git.example/a https://example.test/@someone')).toEqual([]);
});

it('finds a credential in free text by what is assigned', () => {
  for (const text of ['run --token abc', '{"password": "abc"}', 'API_KEY=abc'])
    expect(holdsCredential(text)).toBe(true);
  for (const text of [
    '--token-file /etc/token',
    'the secret of success',
    'oci://auth.example:5000/external-secrets:0.9.0',
  ])
    expect(holdsCredential(text)).toBe(false);
});
