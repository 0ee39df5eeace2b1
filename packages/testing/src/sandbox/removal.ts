import { spawn } from 'node:child_process';
import { rm, rmdir } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { assetPath } from './assets.js';
import { findEngine, type ContainerEngine } from './container-engine.js';
import { run } from './programs.js';
import { holdsSandbox, sandboxId, sandboxPaths } from './state.js';

/** Removes all that `startSandbox` made for a folder, however far it got. Other files there stay. */
export async function removeSandbox(dir: string): Promise<void> {
  await removeHosts(findEngine(), dir);
  await removeFiles(dir);
}

export async function removeFiles(dir: string): Promise<void> {
  const { own, clusterFile } = sandboxPaths(dir);
  const removeIfEmpty = (folder: string): Promise<void> => rmdir(folder).catch(() => undefined);
  // A start that was cut short before it wrote its state has left only an empty folder.
  if (!holdsSandbox(dir)) return removeIfEmpty(own);
  await rm(clusterFile, { force: true });
  await rm(own, { recursive: true, force: true });
  await removeIfEmpty(dir);
}

export async function removeHosts(engine: ContainerEngine, dir: string): Promise<void> {
  await run('sh', removalArguments(engine, dir));
}

/**
 * Leaves a process behind that removes the hosts once this one ends, even by SIGKILL: its input closes.
 * Returns the function that calls it off.
 */
export function removeHostsOnExit(engine: ContainerEngine, dir: string): () => void {
  const reaper = spawn('sh', [...removalArguments(engine, dir), 'when-orphaned'], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  reaper.unref();
  (reaper.stdin as Socket).unref();
  return () => {
    if (reaper.kill('SIGKILL')) reaper.stdin.destroy();
  };
}

function removalArguments(engine: ContainerEngine, dir: string): string[] {
  return [assetPath('scripts/remove.sh'), engine, sandboxId(dir)];
}
