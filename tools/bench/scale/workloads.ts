import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Cluster } from '@k0sway/config';
import * as engine from '@k0sway/engine';
import { CONTROLLERS } from './document.js';
import type { Trial } from './trial.js';

async function manyHosts(trial: Trial): Promise<void> {
  const cluster = await trial.cluster();
  assert.ok((await trial.measure('preflight', engine.preflight, cluster)).ok);
  assert.ok((await trial.measure('plan, bare hosts', engine.plan, cluster)).steps.length > trial.size);
  assert.ok((await trial.measure('first apply', engine.apply, cluster)).ready);
  await withoutChange(trial, cluster);
  await markPool(trial);
  await rollThrough(trial);
}

async function withoutChange(trial: Trial, cluster: Cluster): Promise<void> {
  assert.ok(!(await trial.measure('apply, no change', engine.apply, cluster)).changed);
  assert.deepEqual((await trial.measure('plan, no change', engine.plan, cluster)).steps, []);
  const { row } = await trial.measure('status', engine.status, cluster);
  assert.equal(row.commands, trial.size, 'status costs one command for each host');
  assert.ok((await trial.measure('drift', engine.drift, cluster)).inSync);
  assert.ok((await trial.measure('wait', engine.wait, cluster)).ready);
  assert.ok((await trial.measure('history', engine.history, cluster)).entries.length >= trial.size);
  assert.ok((await trial.measure('plan a reset', engine.planReset, cluster)).steps.length >= trial.size);
  assert.ok((await trial.measure('render', engine.render, cluster)).configs.length > 0);
  const out = join(trial.directory, 'support.tar.gz');
  const bundle = await trial.measure(
    'support bundle',
    (_, options) => engine.supportBundle(cluster, { ...options, out }),
    cluster,
  );
  assert.ok(bundle.files.length > 2 * trial.size);
  assert.match((await trial.measure('kubeconfig', engine.fetchKubeconfig, cluster)).server, /:6443$/);
}

async function markPool(trial: Trial): Promise<void> {
  const labels = { tier: 'web' };
  const labelled = await trial.cluster({ pools: { main: { labels } } });
  assert.ok((await trial.measure('apply, a new label', engine.apply, labelled)).changed);
  const taints = [{ key: 'dedicated', effect: 'NoSchedule' }];
  const tainted = await trial.cluster({ pools: { main: { labels, taints } } });
  assert.ok((await trial.measure('apply, a new taint', engine.apply, tainted)).changed);
  assert.ok((await trial.run(engine.drift, tainted)).inSync);
}

async function rollThrough(trial: Trial): Promise<void> {
  const cluster = await trial.cluster({ k0s: { version: 'v1.34.4+k0s.0' } });
  const count = ({ hosts }: engine.RunReport, outcome: engine.HostOutcome): number =>
    hosts.filter((host) => host.outcome === outcome).length;
  assert.equal(count(await trial.measure('upgrade', engine.upgrade, cluster), 'upgraded'), trial.size);
  assert.equal(count(await trial.measure('restart', engine.restart, cluster), 'changed'), trial.size);
  assert.equal(count(await trial.measure('reset', engine.reset, cluster), 'removed'), trial.size);
}

async function manyFiles(trial: Trial): Promise<void> {
  const write = (index: number, value: string): Promise<void> => {
    const metadata = { name: `item-${index}`, namespace: 'default' };
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { value } };
    return writeFile(join(trial.directory, 'stack', `${index}.yaml`), JSON.stringify(object));
  };
  const cluster = (): Promise<Cluster> =>
    trial.cluster({ manifests: { many: { src: 'stack' } } }, CONTROLLERS);
  await mkdir(join(trial.directory, 'stack'));
  for (let index = 0; index < trial.size; index++) await write(index, 'first');
  await trial.measure('stack, first apply', engine.apply, await cluster());
  await write(0, 'edited');
  const { row } = await trial.measure('stack, one file edited', engine.apply, await cluster());
  assert.equal(row.stackFiles, CONTROLLERS, 'each controller gets the one file');
}

export const WORKLOADS = {
  hosts: { run: manyHosts, sizes: [100, 1000] },
  files: { run: manyFiles, sizes: [10, 1000] },
};
