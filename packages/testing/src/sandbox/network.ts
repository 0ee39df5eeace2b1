import { randomInt } from 'node:crypto';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { K0swayError } from '@k0sway/secrets';
import { assetPath } from './assets.js';
import type { ContainerEngine } from './container-engine.js';
import { run } from './programs.js';
import type { SandboxHost, SandboxState } from './state.js';

/** Creates the hosts' network on a free /24, and returns the first three parts of its addresses. */
export async function createNetwork(engine: ContainerEngine, id: string): Promise<string> {
  const taken = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  for (let attempt = 1; ; attempt++) {
    const subnet = `10.213.${randomInt(256)}`;
    if (taken.some(({ address }) => address.startsWith(`${subnet}.`)) && attempt < 5) continue;
    try {
      const flags = [`--subnet=${subnet}.0/24`, ...(engine === 'podman' ? ['--disable-dns'] : [])];
      await run(engine, ['network', 'create', ...flags, id]);
      return subnet;
    } catch (error) {
      if (attempt >= 5) throw error;
    }
  }
}

export async function hasNetwork(engine: ContainerEngine, id: string): Promise<boolean> {
  return (await run(engine, ['network', 'ls', '--format={{.Name}}'])).split('\n').includes(id);
}

/** Call it after starting hosts: the bridge exists only while one of them runs. */
export async function pinGateway({ engine, subnet }: SandboxState): Promise<void> {
  if (engine === 'podman') await run('sh', [assetPath('scripts/pin-gateway.sh'), `${subnet}.1`]);
}

/** Picks below the ephemeral range, where no outgoing connection takes a stopped host's port. */
export async function claimPort(taken: Set<number>): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 30_000);
    if (taken.has(port)) continue;
    taken.add(port);
    if (await isFree(port)) return port;
  }
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

export async function awaitSsh(
  { name, port }: SandboxHost,
  {
    bootMs,
    answerMs,
    hint,
    signal,
  }: { bootMs: number; answerMs: number; hint: string; signal?: AbortSignal },
): Promise<void> {
  const deadline = Date.now() + bootMs;
  while (!(await answersSsh(port, answerMs))) {
    if (Date.now() > deadline)
      throw new K0swayError('sandbox-host-down', `${name} did not start sshd in time`, { host: name, hint });
    await sleep(25, undefined, { signal });
  }
}

function answersSsh(port: number, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: '127.0.0.1', port, timeout: timeoutMs });
    socket.on('data', () => resolve(true));
    for (const event of ['data', 'timeout', 'error']) socket.on(event, () => socket.destroy());
    socket.on('close', () => resolve(false));
  });
}
