import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { writeClusterFile } from '../src/sandbox/cluster-file.js';

it('keeps a copy of an edited cluster file before it rewrites it', async () => {
  const dir = await mkdtemp(join(tmpdir(), 'k0sway-file-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  await mkdir(join(dir, '.sandbox'));
  expect([await writeClusterFile(dir, 'first'), await writeClusterFile(dir, 'second')]).toEqual([
    undefined,
    undefined,
  ]);

  await writeFile(join(dir, 'k0sway.yaml'), 'edited');

  expect(await readFile((await writeClusterFile(dir, 'third'))!, 'utf8')).toBe('edited');
  expect(await readFile(join(dir, 'k0sway.yaml'), 'utf8')).toBe('third');
});
