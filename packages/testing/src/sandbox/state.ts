import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { ContainerEngine } from './container-engine.js';
import type { Init } from './image.js';

export interface SandboxHost {
  /** Also its host name, as `worker-1`. */
  name: string;
  role: 'controller' | 'worker';
  /** Its SSH port on 127.0.0.1. */
  port: number;
  /** Its private address, for other hosts. Never dial it from this machine. */
  address: string;
  /** A controller's port 6443, on 127.0.0.1. */
  apiPort?: number;
}

/** What a sandbox keeps in its folder, so that another process can open it. */
export interface SandboxState {
  dir: string;
  engine: ContainerEngine;
  image: string;
  init: Init;
  /** The first three parts of every address, as `10.213.7`. */
  subnet: string;
  online: boolean;
  /** Whether the hosts get k0s's images from bundles. */
  bundled: boolean;
  latencyMs: number;
  hosts: SandboxHost[];
}

/** Labels all that a sandbox owns. It follows from the path, so removal works even with the folder gone. */
export function sandboxId(dir: string): string {
  return `k0sway-${createHash('sha256').update(resolve(dir)).digest('hex').slice(0, 10)}`;
}

export function sandboxPaths(
  dir: string,
): Record<'bundles' | 'clusterFile' | 'key' | 'knownHosts' | 'own', string> {
  const own = resolve(dir, '.sandbox');
  return {
    bundles: join(own, 'bundles'),
    clusterFile: resolve(dir, 'k0sway.yaml'),
    key: join(own, 'id_ed25519'),
    knownHosts: join(own, 'known_hosts'),
    own,
  };
}

/** `.sandbox` alone proves nothing: it is also the default folder of another sandbox. */
export function holdsSandbox(dir: string): boolean {
  return existsSync(statePath(dir));
}

export async function readState(dir: string): Promise<SandboxState | undefined> {
  if (!holdsSandbox(dir)) return undefined;
  const state = JSON.parse(await readFile(statePath(dir), 'utf8')) as SandboxState;
  // A copied or moved folder does not own the hosts.
  return state.dir === resolve(dir) ? state : undefined;
}

export function writeState(state: SandboxState): Promise<void> {
  return writeFile(statePath(state.dir), JSON.stringify(state, null, 2));
}

function statePath(dir: string): string {
  return join(sandboxPaths(dir).own, 'state.json');
}
