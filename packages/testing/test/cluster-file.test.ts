import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { renderClusterFile, writeClusterFile } from '../src/sandbox/cluster-file.js';
import type { SandboxState } from '../src/sandbox/state.js';

it.each([
  [{ bundled: false, controllers: 3 }, ['--disable-components', 'provider: custom']],
  [{ bundled: true, controllers: 1 }, []],
  [{ bundled: true, controllers: 3 }, ['nodeLocalLoadBalancing']],
])('switches components off only where hosts lack their images: %o', ({ bundled, controllers }, expected) => {
  const hosts = Array.from({ length: controllers }, () => ({ role: 'controller' }));
  const state = { dir: '/lab', online: false, bundled, hosts } as SandboxState;

  const text = renderClusterFile(state, { kind: 'path', version: 'v1.34.3+k0s.0', path: '/k0s' });

  const settings = ['--disable-components', 'provider: custom', 'nodeLocalLoadBalancing'];
  expect(settings.filter((setting) => text.includes(setting))).toEqual(expected);
});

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
