import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { CLI } from '../support/environment.js';
import { startSiteProxy } from '../support/site-proxy.js';

const PAGES: Record<string, string> = {
  'docs.k0sproject.io/stable.txt': 'v1.34.3+k0s.0\n',
  'docs.k0sproject.io/latest.txt': 'v1.35.0-rc.1+k0s.0\n',
  'api.github.com/repos/k0sproject/k0sctl/releases?per_page=20': JSON.stringify([
    { tag_name: 'v0.33.0-rc.1', prerelease: true },
    { tag_name: 'v0.32.2', prerelease: false },
  ]),
};

it('looks up the newest releases, through a proxy that answers for their servers', async () => {
  const home = await mkdtemp(join(tmpdir(), 'k0sway-version-'));
  const proxy = await startSiteProxy(home, PAGES);
  onTestFinished(async () => {
    proxy.close();
    await rm(home, { recursive: true });
  });
  const env = { HOME: home, ...proxy.env };
  const version = async (...flags: string[]) =>
    (await execa(process.execPath, [CLI, 'version', ...flags], { env, extendEnv: false })).stdout;

  expect(await version('--k0s')).toBe('v1.34.3+k0s.0');
  expect(await version('--k0s', '--pre')).toBe('v1.35.0-rc.1+k0s.0');
  expect(await version('--k0sctl')).toBe('v0.32.2');
  expect(await version('--k0sctl', '--pre')).toBe('v0.33.0-rc.1');
});
