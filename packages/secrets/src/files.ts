import { randomUUID } from 'node:crypto';
import { type FileHandle, mkdir, open, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { K0swayError } from './error.js';

const LOCK_WAIT_MS = 10_000;
const LOCK_POLL_MS = 20;

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}

function ignoreMissing(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error;
  return undefined;
}

export function readIfPresent(path: string): Promise<Buffer | undefined> {
  return readFile(path).catch(ignoreMissing);
}

/** The file that a write to `path` is to replace, once its folder is there. */
async function prepareTarget(path: string): Promise<string> {
  const target = (await realpath(path).catch(ignoreMissing)) ?? path;
  await mkdir(dirname(target), { recursive: true, mode: 0o700 });
  return target;
}

/**
 * Replaces a file atomically with a 0600 one, one writer at a time. As in git and kubectl, `PATH.lock`
 * is the lock; it takes the new contents and is renamed into place. A symbolic link is followed.
 */
export async function updatePrivateFile(
  path: string,
  update: (current: Buffer | undefined) => string | Uint8Array | Promise<string | Uint8Array>,
  signal?: AbortSignal,
): Promise<void> {
  const target = await prepareTarget(path);
  const lockPath = `${target}.lock`;
  const lock = await acquire(lockPath, signal);
  try {
    await lock.writeFile(await update(await readIfPresent(target)));
    await lock.sync();
    await rename(lockPath, target);
  } catch (error) {
    await rm(lockPath, { force: true });
    throw error;
  } finally {
    await lock.close();
  }
}

async function acquire(lockPath: string, signal?: AbortSignal): Promise<FileHandle> {
  for (let waited = 0; waited < LOCK_WAIT_MS; waited += LOCK_POLL_MS) {
    signal?.throwIfAborted();
    try {
      return await open(lockPath, 'wx', 0o600);
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
    await sleep(LOCK_POLL_MS);
  }
  throw new K0swayError('file-locked', `Another writer holds ${lockPath}.`, {
    hint: 'If nothing else is running, a killed run left it: delete it and try again.',
  });
}

/** Replaces a file atomically, where the last writer may win. A symbolic link is followed. */
export async function replaceFile(path: string, content: string | Uint8Array, mode = 0o600): Promise<void> {
  const target = await prepareTarget(path);
  const temporary = `${target}.${randomUUID()}`;
  try {
    await writeFile(temporary, content, { mode, flush: true });
    await rename(temporary, target);
  } finally {
    await rm(temporary, { force: true });
  }
}
