import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { matchesPattern } from './patterns.js';

/** The files that an absolute `Include` pattern names, in the order in which OpenSSH reads them. */
export function filesMatching(pattern: string): string[] {
  let paths = ['/'];
  for (const part of pattern.split('/')) {
    paths = paths.flatMap((folder) => namesMatching(folder, part).map((name) => join(folder, name)));
  }
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

function namesMatching(folder: string, part: string): string[] {
  if (!/[*?]/.test(part)) return [part];
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.') && matchesPattern(part, name))
    .sort();
}
