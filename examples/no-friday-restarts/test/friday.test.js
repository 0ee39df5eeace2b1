import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadCluster } from '@k0sway/config';
import { apply, restart, status } from '@k0sway/engine';
import { startSandbox } from '@k0sway/testing';
import { objectionsTo } from '../dist/policy.js';

const THURSDAY = new Date(2027, 0, 7, 12);
const FRIDAY = new Date(2027, 0, 8, 12);

function on(day) {
  return { extensions: [{ name: 'friday', reviewPlan: (plan) => objectionsTo(plan, day) }] };
}

test('production is installed on a Friday, and restarted only on another day', async (context) => {
  const dir = await mkdtemp(join(tmpdir(), 'friday-'));
  const sandbox = await startSandbox({ dir, controllers: 1, workers: 0 });
  context.after(async () => {
    await sandbox.remove();
    await rm(dir, { recursive: true, force: true });
  });
  const { cluster } = await loadCluster({ paths: [sandbox.clusterFile] });
  const production = { ...cluster, name: 'prod-eu' };
  const pid = async () => (await status(production)).hosts[0].pid;

  assert.equal((await apply(production, on(FRIDAY))).ready, true);
  const before = await pid();

  await assert.rejects(restart(production, on(FRIDAY)), { code: 'vetoed', kind: 'refused' });
  assert.equal(await pid(), before);

  await restart(production, on(THURSDAY));
  assert.notEqual(await pid(), before);
});
