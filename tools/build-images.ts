// Builds the host images that the scenarios use, so that CI can do it while it lints.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type SandboxOptions, startSandbox } from '@k0sway/testing';

const KINDS: Pick<SandboxOptions, 'init' | 'packages'>[] = [
  { init: 'systemd' },
  { init: 'openrc' },
  { packages: ['firewalld', 'ufw'] },
];

await Promise.all(
  KINDS.map(async (kind) => {
    const dir = await mkdtemp(join(tmpdir(), 'k0sway-image-'));
    const sandbox = await startSandbox({ dir, controllers: 1, workers: 0, ...kind });
    await sandbox.remove();
    await rm(dir, { recursive: true, force: true });
  }),
);
