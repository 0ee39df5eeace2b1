import { mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encodeJoinToken, loadCluster } from '@k0sway/config';
import { openVault, Sensitive } from '@k0sway/secrets';
import { beforeAll, expect, it } from 'vitest';
import { Testbed } from '../support/testbed.js';

const bed = new Testbed();
const token = encodeJoinToken({
  role: 'worker',
  server: 'https://127.0.0.1:1',
  caCertificate: 'ca',
  token: new Sensitive('abcdef.0123456789abcdef'),
}).reveal();
const header = 'apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nmetadata: {name: it}\n';
const RENDER = ['bootstrap', 'render', '--k0s-version=v1.34.3', `--sha256=${'a'.repeat(64)}`];
const POOL = [...RENDER, '-c', 'pool.yaml', '--join-token-file=token'];

beforeAll(async () => {
  bed.dir = await mkdtemp(join(tmpdir(), 'k0sway-e2e-'));
  bed.spec = { hosts: [{ role: 'single', ssh: { address: '127.0.0.1', port: 1 } }] };
  await bed.write('token', `${token}\n`);
  await bed.write('pool.yaml', `${header}kind: K0sWorkerConfigTemplate`);
  await bed.write(
    'first.yaml',
    `${header}kind: K0sControllerConfig\nspec: {tunneling: {enabled: true, serverAddress: frp.test}}`,
  );
  return () => rm(bed.dir, { recursive: true });
});

it('writes private files, and prints no secret', async () => {
  const result = await bed.ok(...POOL, '--count=2', '--out=pool');
  expect(JSON.stringify(result)).not.toContain(token);
  expect(await readdir(join(bed.dir, 'pool'))).toEqual(['it-0.user-data', 'it-1.user-data']);
  expect((await stat(result.saved[1].path)).mode & 0o777).toBe(0o600);
  expect(await readFile(result.saved[1].path, 'utf8')).toContain(token);
});

it("puts a tunnel's server beside the user data", async () => {
  await bed.ok(...RENDER, '-c', 'first.yaml', '--out=first');
  expect(await readFile(join(bed.dir, 'first.tunnel.yaml'), 'utf8')).toContain('nodePort: 31443');
});

it('prints the data when asked to', async () => {
  expect((await bed.text(...POOL, '--out=-')).stdout).toContain(token);
  expect((await bed.text(...POOL, '--out=-', '--format=secret', '--count=2')).stdout).toContain(
    'dataSecretName: it-1',
  );
});

it('stores it in the vault', async () => {
  expect(await bed.ok(...POOL, '--vault=user-data')).toMatchObject({ saved: [{ vaultKey: 'user-data' }] });
  const { cluster } = await loadCluster({ cwd: bed.dir });
  expect((await openVault(cluster.vault, { env: bed.environment }).get('user-data'))?.reveal()).toContain(
    token,
  );
});

it.each([
  [[...POOL, '--out=-'], 'both need standard output'],
  [[...POOL, '--count=2', '--out=token'], 'room for one'],
  [[...POOL, '--vault', ''], '--vault must not be empty'],
  [[...RENDER, '-c', 'first.yaml', '--cluster', ''], '--cluster must not be empty'],
  [[...POOL, '--count=0'], 'from 1 to'],
  [[...POOL, '--name=other'], 'No config or template is named'],
  [[...POOL, '--sha256=short'], '--sha256 must be'],
  [[...RENDER, '-c', 'pool.yaml', '--join-token-file=pool.yaml'], 'not a k0s join token'],
  [['bootstrap', 'controller', '--kubeconfig=absent'], 'no usable kubeconfig'],
])('refuses bad usage %#', async (words, message) => {
  expect(await bed.run(...words)).toMatchObject({
    exitCode: 2,
    error: { message: expect.stringContaining(message) },
  });
});
