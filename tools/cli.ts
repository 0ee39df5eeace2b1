import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The built CLI's entry point. */
export const CLI = fileURLToPath(new URL('../apps/cli/bin/run.js', import.meta.url));

export function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

/** npm runs scripts in the repository's root, but paths are meant from where it was called. */
export function givenPath(path: string): string {
  return resolve(process.env['INIT_CWD'] ?? '.', path);
}

export function givenProgram(flag: string, path: string): string {
  const found = givenPath(path);
  return existsSync(found) ? found : fail(`--${flag}: ${found} does not exist.`);
}
