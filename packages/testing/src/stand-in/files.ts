import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Only a virtual machine loses unwritten data when its power is cut. */
const ON_MACHINE = '/etc/sandbox/machine';

/** `-` and `/dev/stdin` are standard input, which may be a socket that cannot be opened by name. */
export function readText(path: string): string {
  return readFileSync(path === '-' || path === '/dev/stdin' ? 0 : path, 'utf8');
}

export function readJson<T>(path: string): T {
  return JSON.parse(readText(path)) as T;
}

export function writeAtomically(path: string, text: string, mode = 0o600): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.tmp`, text, { mode, flush: existsSync(ON_MACHINE) });
  renameSync(`${path}.tmp`, path);
}

export function inScratchFolder<T>(work: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'k0s-'));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
