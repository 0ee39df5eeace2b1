import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from './programs.js';
import { sandboxPaths, type SandboxState } from './state.js';

interface KeyPair {
  privateKey: string;
  publicKey: string;
}

export function loginKey(dir: string): Promise<KeyPair> {
  return ensureKey(sandboxPaths(dir).key);
}

export function hostKey(dir: string, host: string): Promise<KeyPair> {
  return ensureKey(hostKeyPath(dir, host));
}

export function forgetHostKey(dir: string, host: string): Promise<void> {
  return rm(hostKeyPath(dir, host), { force: true });
}

export async function writeKnownHosts({ dir, hosts }: Pick<SandboxState, 'dir' | 'hosts'>): Promise<void> {
  const lines = hosts.map(async ({ name, port }) => {
    const { publicKey } = await hostKey(dir, name);
    return `[127.0.0.1]:${port} ${publicKey}\n`;
  });
  await writeFile(sandboxPaths(dir).knownHosts, await Promise.all(lines));
}

function hostKeyPath(dir: string, host: string): string {
  return join(sandboxPaths(dir).own, `${host}.key`);
}

async function ensureKey(path: string): Promise<KeyPair> {
  if (!existsSync(path)) await run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', path]);
  return {
    privateKey: await readFile(path, 'utf8'),
    publicKey: (await readFile(`${path}.pub`, 'utf8')).trim(),
  };
}
