import { mkdtemp, readdir, readFile, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { shareImageBundles } from '../src/sandbox/image-bundles.js';
import { sandboxPaths } from '../src/sandbox/state.js';

it('replaces the bundles inside the mounted folder, follows links, and leaves the originals', async () => {
  const dir = await mkdtemp(join(tmpdir(), 'k0sway-bundles-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  const [first, second, linked] = [join(dir, 'first'), join(dir, 'second'), join(dir, 'linked')];
  await Promise.all([writeFile(first, 'one'), writeFile(second, 'two'), symlink('second', linked)]);
  const { bundles } = sandboxPaths(dir);
  await shareImageBundles(dir, [first, second]);
  const { ino } = await stat(bundles);

  await shareImageBundles(dir, [linked]);

  expect(await readdir(bundles)).toEqual(['sandbox-bundle-0']);
  expect(await readFile(join(bundles, 'sandbox-bundle-0'), 'utf8')).toBe('two');
  expect((await stat(bundles)).ino).toBe(ino);
  expect(await readFile(first, 'utf8')).toBe('one');
});
