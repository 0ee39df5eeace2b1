import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface Manifest {
  name: string;
  dependencies?: Record<string, string>;
  oclif?: { plugins?: string[] };
}

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI_FOLDER = join(ROOT, 'apps/cli');
export const LIBRARY_FOLDERS = readdirSync(join(ROOT, 'packages')).map((name) =>
  join(ROOT, 'packages', name),
);

export function manifestOf(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
}
