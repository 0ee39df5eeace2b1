import { gzipSync } from 'node:zlib';
import { Redactor } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { lineScrubber, scrub } from '../src/host/scrub.js';
import { shareableJson } from '../src/report/evidence.js';
import { SEEDED } from './support.js';

const scrubLine = (line: string) => scrub(line, new Redactor());
const word = (length: number) => fc.stringMatching(new RegExp(`^[a-z0-9]{${length}}$`));

it.each<[string, (secret: string) => string]>([
  ['a bootstrap token', (secret) => `token abc123.${secret} was used`],
  ['a bearer token', (secret) => `Authorization: Bearer ${secret}`],
  ['a web token', (secret) => `got eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJ4In0.${secret}`],
  ['a URL', (secret) => `endpoint=mysql://kine:p@${secret}@tcp(db:3306)/kine`],
  ['a flag', (secret) => `--password=${secret} --user=x`],
  ['JSON', (secret) => `{"apiKey":"a ${secret}","user":"x"}`],
  ['JSON in a quoted message', (secret) => `msg="{\\"password\\":\\"${secret}\\"}"`],
  ['single quotes', (secret) => `user=kine password='a ${secret}' host=db`],
  ['YAML', (secret) => `  password: ${secret}`],
])('hides the secret in %s', async (_, line) => {
  await fc.assert(
    fc.property(word(16), (secret) => void expect(scrubLine(line(secret))).not.toContain(secret)),
    SEEDED,
  );
});

it('hides join tokens and keys in base64', () => {
  const token = gzipSync('apiVersion: v1\nusers: [{ user: { token: abcdef } }]').toString('base64');
  expect(scrubLine(`join ${token} failed`)).toBe('join [redacted] failed');
  expect(scrubLine(`client-key-data: ${btoa('-----BEGIN RSA PRIVATE KEY-----\nabc')}`)).toBe(
    'client-key-data: [redacted]',
  );
});

it('hides a private key over several lines, and goes on after it', () => {
  const lines = [
    '-----BEGIN EC PRIVATE KEY-----',
    'A'.repeat(64),
    'Qg==',
    '-----END EC PRIVATE KEY-----',
    'ready',
  ];
  expect(lines.map(lineScrubber(new Redactor()))).toEqual([
    '[redacted]',
    '[redacted]',
    '[redacted]',
    lines[3],
    'ready',
  ]);
});

it('leaves ordinary lines alone', () => {
  for (const line of [
    'level=info msg="Starting" --token-file=/etc/k0s/k0stoken component=kubelet',
    'Get "https://10.0.0.1:6443/api/v1/secrets?limit=500": connection refused',
    'pulling quay.io/k0sproject/pause@sha256:0123456789abcdef',
    'failed to read token: no such file',
  ])
    expect(scrubLine(line)).toBe(line);
});

it('hides the whole of a known secret that a pattern would cut', () => {
  const redactor = new Redactor();
  redactor.add('correct&horse battery');
  expect(scrub('dsn password=correct&horse battery', redactor)).toBe('dsn password=[redacted]');
});

it("hides credentials in a bundle's fields, and on any line of their text", () => {
  const message = `crashed:\n  password: first\n-----BEGIN PRIVATE KEY-----\n${'A'.repeat(64)}`;
  expect(JSON.parse(shareableJson({ message, 'oidc-client-secret': 'second' }, new Redactor()))).toEqual({
    message: 'crashed:\n  password: [redacted]\n[redacted]\n[redacted]',
    'oidc-client-secret': '[redacted]',
  });
});
