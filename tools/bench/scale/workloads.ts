import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Cluster, defineCluster } from '@k0sway/config';
import { apply, drift, type EngineOptions, status } from '@k0sway/engine';
import { Fleet } from './fleet.js';

const CONTROLLERS = 3;

export interface Row {
  work: string;
  size: number;
  milliseconds: number;
  commands: number;
  apiCalls: number;
  stackFiles: number;
  /** Of the whole process so far, the simulated hosts included. */
  peakMiB: number;
}

/** One fleet, its folder, and what has been measured on it. */
export class Trial {
  readonly rows: Row[] = [];
  readonly #fleet = new Fleet();

  constructor(
    readonly size: number,
    readonly directory: string,
  ) {}

  async cluster(hostCount: number, spec: object = {}): Promise<Cluster> {
    await writeFile(join(this.directory, 'k0s'), 'stands for the binary');
    const hosts = Array.from({ length: hostCount }, (_, index) => ({
      ...(index < CONTROLLERS ? { role: 'controller' } : { role: 'worker', pool: 'main' }),
      ssh: { address: `198.18.${Math.floor(index / 250)}.${(index % 250) + 1}` },
      k0sBinaryPath: 'k0s',
    }));
    const document = {
      apiVersion: 'k0sway/v1',
      kind: 'Cluster',
      spec: { hosts, k0s: { version: 'v1.34.3+k0s.0' }, ...spec },
    };
    return (await defineCluster(document, { cwd: this.directory, env: {} })).cluster;
  }

  async measure<T>(
    work: string,
    operation: (cluster: Cluster, options: EngineOptions) => Promise<T>,
    cluster: Cluster,
  ): Promise<T & { row: Row }> {
    const fleet = this.#fleet;
    fleet.commands = fleet.stackFiles = fleet.api.calls = 0;
    const startedAt = performance.now();
    const result = await operation(cluster, { connector: fleet, env: { K0SWAY_CACHE_DIR: this.directory } });
    const row = {
      work,
      size: this.size,
      milliseconds: Math.round(performance.now() - startedAt),
      commands: fleet.commands,
      apiCalls: fleet.api.calls,
      stackFiles: fleet.stackFiles,
      peakMiB: Math.round(process.resourceUsage().maxRSS / 1024),
    };
    this.rows.push(row);
    return { ...result, row };
  }
}

async function manyHosts(trial: Trial): Promise<void> {
  const cluster = await trial.cluster(trial.size);
  assert.ok((await trial.measure('first apply', apply, cluster)).ready);
  assert.ok(!(await trial.measure('apply, no change', apply, cluster)).changed);
  const { row } = await trial.measure('status', status, cluster);
  assert.equal(row.commands, trial.size, 'status costs one command for each host');
  assert.ok((await trial.measure('drift', drift, cluster)).inSync);
  const labelled = await trial.cluster(trial.size, { pools: { main: { labels: { tier: 'web' } } } });
  assert.ok((await trial.measure('apply, a new label', apply, labelled)).changed);
}

async function manyFiles(trial: Trial): Promise<void> {
  const write = (index: number, value: string): Promise<void> => {
    const metadata = { name: `item-${index}`, namespace: 'default' };
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { value } };
    return writeFile(join(trial.directory, 'stack', `${index}.yaml`), JSON.stringify(object));
  };
  const cluster = (): Promise<Cluster> =>
    trial.cluster(CONTROLLERS, { manifests: { many: { src: 'stack' } } });
  await mkdir(join(trial.directory, 'stack'));
  for (let index = 0; index < trial.size; index++) await write(index, 'first');
  await trial.measure('stack, first apply', apply, await cluster());
  await write(0, 'edited');
  const { row } = await trial.measure('stack, one file edited', apply, await cluster());
  assert.equal(row.stackFiles, CONTROLLERS, 'each controller gets the one file');
}

export const WORKLOADS = {
  hosts: { run: manyHosts, sizes: [100, 1000] },
  files: { run: manyFiles, sizes: [10, 1000] },
};
