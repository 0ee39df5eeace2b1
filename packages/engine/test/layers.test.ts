import { readdir, readFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const SOURCES = fileURLToPath(new URL('../src', import.meta.url));
const LOOP = ['artifacts', 'observe', 'declare', 'compare', 'plan', 'run', 'loop', 'report', 'operations'];

test.each(LOOP.slice(0, -1))('%s imports nothing from later in the loop', async (folder) => {
  const later = LOOP.slice(LOOP.indexOf(folder) + 1);
  const names = await readdir(join(SOURCES, folder), { recursive: true });
  for (const name of names.filter((entry) => entry.endsWith('.ts'))) {
    const path = join(SOURCES, folder, name);
    const imports = [...(await readFile(path, 'utf8')).matchAll(/ from '(\.[^']+)'/g)];
    const imported = imports.map(([, specifier]) => relative(SOURCES, resolve(path, '..', specifier!)));
    const ahead = imported.filter((file) => later.includes(file.split('/')[0]!));
    expect(ahead, name).toEqual([]);
  }
});
