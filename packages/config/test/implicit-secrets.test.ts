import { inspect } from 'node:util';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { environmentFiles, parseSecretsFile } from '../src/index.js';
import { Sensitive } from '@k0sway/secrets';
import { file, load, SEEDED } from './support.js';

const env = { FILL: 'hush-fill', PEER: '192.0.2.9', DB_PORT: '5432', RELEASE: 'v1.2.3' };

it.each([
  ['the environment', { host: 'environment: { ANY: "a ${FILL}" }' }],
  ['a flag', { host: 'installFlags: ["--labels=a=${FILL}"]' }],
  ['a file', { host: 'files: [{ dst: /f, data: "a ${FILL}" }]' }],
  [
    'an argument of the API server',
    { spec: 'k0s: { config: { spec: { api: { extraArgs: { any: "${FILL}" } } } } }' },
  ],
])('takes what a variable fills into %s for a secret', async (_, parts) => {
  expect((await load(file(parts), { env })).secrets).toContain('hush-fill');
});

it('shows a variable that gives an address, a port or a version', async () => {
  const host = 'environment: { A: "${PEER}:${DB_PORT}", B: "${RELEASE}" }';
  const loaded = await load(file({ host }), { env });
  expect(loaded.host.environment).toEqual({ A: '192.0.2.9:5432', B: 'v1.2.3' });
  expect(loaded.secrets).toEqual([]);
});

it('shows a variable whose value is part of a name in the file', async () => {
  const host = 'hostname: production-1, installFlags: ["--labels=env=${STAGE}"]';
  expect((await load(file({ host }), { env: { STAGE: 'production' } })).secrets).toEqual([]);
});

it('takes neither a switch nor a tag for a secret', async () => {
  const api = 'api: { extraArgs: { anonymous-auth: "true" } }';
  const helm = 'helm: { charts: [{ name: a, chartname: "oci://charts.example/external-secrets:0.9.0" }] }';
  const spec = `k0s: { config: { spec: { ${api}, extensions: { ${helm} } } } }`;
  expect((await load(file({ spec }))).secrets).toEqual([]);
});

it('hides a value that is named like a credential, with no variable', async () => {
  const { cluster } = await load(file({ host: 'environment: { DB_PASSWORD: hush-plain }' }));
  expect(inspect(cluster, { depth: null })).not.toContain('hush');
});

it('makes a file private that a variable fills', async () => {
  const { host } = await load(
    file({ host: 'files: [{ dst: /f, data: "${FILL}" }, { dst: /g, data: "${PEER}" }]' }),
    { env },
  );
  expect(host.files.map(({ mode }) => mode)).toEqual([0o600, 0o644]);
});

it('keeps any secret out of systemd’s drop-in, and reads it back as it was', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a "\'\\$`%#=\n\té') });
  const property = fc.property(text, text, (one, other) => {
    const environment = { ONE: new Sensitive(one), OTHER: new Sensitive(other) };
    const [dropIn, secrets] = environmentFiles('systemd', 'k0sworker', environment);
    expect(dropIn!.content.reveal()).toBe(`[Service]\nEnvironmentFile=${secrets!.path}\n`);
    expect(parseSecretsFile(secrets!.content.reveal())).toEqual({ ONE: one, OTHER: other });
  });
  await fc.assert(property, SEEDED);
});
