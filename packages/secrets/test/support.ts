import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'k0sway-secrets-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** CI must have every program, so there a missing one fails its tests. */
export function lacks(program: string) {
  return !process.env.CI && spawnSync(program, ['--version']).error !== undefined;
}
