import type { Cluster } from '@k0sway/config';
import { readIfPresent, replaceFile } from '@k0sway/secrets';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { unescape } from 'node:querystring';

/** Keeps evidence between runs. It is given no secret. What it remembers can refuse a run, but is never needed for one. */
export interface Store {
  /** Resolves to `undefined` when there is no such entry. */
  read(name: string): Promise<string | undefined>;
  write(name: string, text: string): Promise<void>;
  /** Where a person can find an entry. */
  locate?(name: string): string;
}

export async function readIfThere(path: string): Promise<string | undefined> {
  return (await readIfPresent(path))?.toString();
}

export function directoryStore(directory: string): Store {
  return {
    read: (name) => readIfThere(join(directory, name)),
    locate: (name) => join(directory, name),
    async write(name, text) {
      if (await mkdir(directory, { recursive: true, mode: 0o700 }))
        await replaceFile(join(directory, '.gitignore'), '*\n');
      await replaceFile(join(directory, name), text);
    },
  };
}

const STORES = '.k0sway';

export function defaultStore({ directory, name }: Pick<Cluster, 'directory' | 'name'>): Store {
  return directoryStore(join(directory, STORES, encodeURIComponent(name).replaceAll('.', '%2E')));
}

/** The default stores of the other clusters in the same folder, by name. */
export async function storesBeside({ directory, name }: Cluster): Promise<Map<string, Store>> {
  const folders = await readdir(join(directory, STORES)).catch(() => []);
  const others = folders.map((folder) => unescape(folder)).filter((other) => other !== name);
  return new Map(others.map((other) => [other, defaultStore({ directory, name: other })]));
}

const FORMAT = 1;

export function writeEntry(store: Store, name: string, entry: object): Promise<void> {
  return store.write(`${name}.json`, `${JSON.stringify({ format: FORMAT, ...entry }, null, 2)}\n`);
}

/** An entry that cannot be read counts as absent: the hosts hold the truth. */
export async function readEntry<T>(store: Store, name: string): Promise<T | undefined> {
  const text = await store.read(`${name}.json`);
  try {
    const entry = JSON.parse(text ?? '{}') as T & { format?: number };
    return entry.format === FORMAT ? entry : undefined;
  } catch {
    return undefined;
  }
}
