// Builds the host images that the scenarios use, so that CI can do it while it packs.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSandbox } from '@k0sway/testing';

const INITS = ['systemd', 'openrc'] as const;

await Promise.all(
  INITS.map(async (init) => {
    const dir = await mkdtemp(join(tmpdir(), 'k0sway-image-'));
    const sandbox = await startSandbox({ dir, controllers: 1, workers: 0, init });
    await sandbox.remove();
    await rm(dir, { recursive: true, force: true });
  }),
);
