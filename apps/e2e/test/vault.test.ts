import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { CLI, patiently } from '../support/environment.js';

const VAULT = process.env.K0SWAY_TEST_VAULT ?? 'vault';
const missing = (await execa(VAULT, ['version'], { reject: false })).failed && !process.env.CI;

const FILE = `apiVersion: k0sway/v1
kind: Cluster
spec:
  vault: { type: hashicorp }
  hosts: [{ role: single, localhost: true }]
`;

it.skipIf(missing)('the built CLI stores a secret in a real HashiCorp Vault', async () => {
  const placeholder = createServer().listen(0, '127.0.0.1');
  await once(placeholder, 'listening');
  const address = `127.0.0.1:${(placeholder.address() as AddressInfo).port}`;
  await once(placeholder.close(), 'close');
  const home = await mkdtemp(join(tmpdir(), 'k0sway-vault-'));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    VAULT_ADDR: `http://${address}`,
    VAULT_TOKEN: 'test-root',
  };
  const flags = [
    '-dev',
    '-dev-no-store-token',
    `-dev-listen-address=${address}`,
    '-dev-root-token-id=test-root',
  ];
  const server = spawn(VAULT, ['server', ...flags], { env, stdio: 'ignore' });
  onTestFinished(() => (server.kill(), rm(home, { recursive: true })));
  await execa('tee', ['k0sway.yaml'], { cwd: home, input: FILE });

  const store = () =>
    execa(process.execPath, [CLI, 'vault', 'set', 'team#key'], {
      cwd: home,
      env,
      extendEnv: false,
      input: 'a secret',
    });
  await expect.poll(store, { ...patiently, timeout: 30_000 }).toBeTruthy();

  expect(
    (await execa(VAULT, ['kv', 'get', '-mount=secret', '-field=key', 'team'], { env, extendEnv: false }))
      .stdout,
  ).toBe('a secret');
});
