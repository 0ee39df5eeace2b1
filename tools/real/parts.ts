import { createHash } from 'node:crypto';
import { globSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Options } from './options.js';

/** As much as is run at once, and so the most that an interruption loses. */
export interface Part {
  name: string;
  /** For vitest. */
  words: string[];
  env: Record<string, string>;
  /** Changes with anything that could change the result. */
  fingerprint: string;
}

const OPERATIONS = ['install', 'upgrade', 'reconfiguration', 'removal', 'restart', 'reboot', 'recovery'];
const SHARED_SOURCES = [
  '{packages/*,apps/cli}/{src,scripts,image,machine}/**',
  'apps/e2e/support/*',
  'package-lock.json',
];

function digestOf(files: readonly string[], ...rest: unknown[]): string {
  const hash = createHash('sha256').update(JSON.stringify(rest));
  for (const file of files.filter((path) => statSync(path).isFile()).sort())
    hash.update(file).update(readFileSync(file));
  return hash.digest('hex').slice(0, 16);
}

export function listParts({ env, faults, givenFiles, filters }: Options): Part[] {
  const stamps = givenFiles.map((path) => statSync(path)).map(({ size, mtimeMs }) => [size, mtimeMs]);
  const shared = digestOf(globSync(SHARED_SOURCES), env, stamps);
  const partsOf = (file: string): Part[] => {
    const name = basename(file, '.test.ts');
    if (name !== 'faults') return [{ name, words: [file], env, fingerprint: digestOf([file], shared) }];
    const whole = {
      name,
      words: [file],
      env: { ...env, ...faults },
      fingerprint: digestOf([file], shared, faults),
    };
    if (faults['K0SWAY_TEST_FAULTS'] === 'sample') return [whole];
    return OPERATIONS.map((operation) => ({
      ...whole,
      name: `faults-${operation}`,
      words: [file, '-t', ` of ${operation} `],
      fingerprint: digestOf([], whole.fingerprint, operation),
    }));
  };
  const parts = globSync('apps/e2e/test/*.test.ts').sort().flatMap(partsOf);
  return parts.filter(({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
}
