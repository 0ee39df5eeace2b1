import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { openVault, Sensitive } from '../src/index.js';
import { lacks, scratch } from './support.js';

const program = process.env.K0SWAY_TEST_VAULT ?? 'vault';
const settings = { type: 'hashicorp' as const, mount: 'secret' };

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

describe.skipIf(lacks(program))('a HashiCorp Vault', () => {
  let server: ChildProcess;
  let port: number;
  let env: Record<string, string>;
  const vaultCommand = (...args: string[]) =>
    execFileSync(program, args, { env, encoding: 'utf8', stdio: 'pipe' });

  beforeAll(async () => {
    const placeholder = createServer();
    port = await listen(placeholder);
    placeholder.close();
    const home = mkdtempSync(join(tmpdir(), 'k0sway-vault-'));
    env = {
      PATH: process.env.PATH!,
      HOME: home,
      VAULT_ADDR: `https://127.0.0.1:${port}`,
      VAULT_CACERT: join(home, 'vault-ca.pem'),
      VAULT_TOKEN: 'test-root',
    };
    const flags = [
      `-dev-tls-cert-dir=${home}`,
      `-dev-listen-address=127.0.0.1:${port}`,
      '-dev-root-token-id=test-root',
    ];
    server = spawn(program, ['server', '-dev-tls', '-dev-no-store-token', ...flags], {
      env,
      stdio: 'ignore',
    });
    await once(server, 'spawn');
    await vi.waitFor(() => openVault(settings, { env }).set('ready', new Sensitive('yes')), {
      timeout: 50_000,
      interval: 200,
    });
  });

  afterAll(async () => {
    if (server.kill()) await once(server, 'exit');
    rmSync(env.HOME!, { recursive: true });
  });

  it('shares values with the vault program, and keeps other fields', async () => {
    const vault = openVault(settings, { env });
    vaultCommand('kv', 'put', 'secret/team/a b', 'theirs=1');
    await vault.set('team/a b', new Sensitive('ours'));
    expect((await vault.get('team/a b#theirs'))?.reveal()).toBe('1');
    const stored = JSON.parse(vaultCommand('kv', 'get', '-format=json', 'secret/team/a b'));
    expect(stored.data.data).toEqual({ theirs: '1', value: 'ours' });
  });

  it('has no value for a missing path, a missing field or a deleted version', async () => {
    const vault = openVault(settings, { env });
    await vault.set('deleted', new Sensitive('old'));
    vaultCommand('kv', 'delete', 'secret/deleted');
    for (const key of ['missing', 'ready#missing', 'deleted']) expect(await vault.get(key)).toBeUndefined();
    await vault.set('deleted', new Sensitive('new'));
    expect((await vault.get('deleted'))?.reveal()).toBe('new');
  });

  it('loses no field to writers that race', async () => {
    const vault = openVault(settings, { env });
    const keys = ['race#a', 'race#b', 'race#c', 'race#d'];
    await Promise.all(keys.map((key) => vault.set(key, new Sensitive(key))));
    for (const key of keys) expect((await vault.get(key))?.reveal()).toBe(key);
  });

  it('falls back on the token that `vault login` stores', async () => {
    const HOME = scratch();
    writeFileSync(join(HOME, '.vault-token'), 'test-root\n');
    expect(await openVault(settings, { env: { ...env, HOME, VAULT_TOKEN: '' } }).get('ready')).toBeDefined();
  });

  it('goes through the proxy, unless NO_PROXY says not to', async () => {
    const tunnels: unknown[] = [];
    const proxy = createServer().on('connect', (request, client) => {
      tunnels.push(request.url);
      const upstream = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
      client
        .on('error', () => upstream.destroy())
        .pipe(upstream.on('error', () => client.destroy()))
        .pipe(client);
    });
    onTestFinished(() => void proxy.close());
    const proxied = { ...env, HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}` };
    expect(await openVault(settings, { env: proxied }).get('ready')).toBeDefined();
    expect(
      await openVault(settings, { env: { ...proxied, NO_PROXY: '127.0.0.1' } }).get('ready'),
    ).toBeDefined();
    expect(tunnels).toEqual([`127.0.0.1:${port}`]);
  });

  it.each([
    ['vault-denied', { VAULT_TOKEN: 'wrong' }, 'secret', 'ready'],
    ['vault-token-missing', { VAULT_TOKEN: '' }, 'secret', 'ready'],
    ['vault-unreachable', { VAULT_CACERT: '' }, 'secret', 'ready'],
    ['vault-address-invalid', { VAULT_ADDR: '' }, 'secret', 'ready'],
    ['vault-failed', {}, 'unmounted', 'ready'],
    ['vault-key-invalid', {}, 'secret', '../ready'],
  ])('fails with %s', async (code, changes, mount, key) => {
    const vault = openVault({ ...settings, mount }, { env: { ...env, ...changes } });
    await expect(vault.get(key)).rejects.toMatchObject({ code });
  });
});
