import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Cluster, defineCluster } from '@k0sway/config';
import type { EngineOptions } from '@k0sway/engine';
import { clusterDocument } from './document.js';
import { Fleet } from './fleet.js';

type Operation<T> = (cluster: Cluster, options: EngineOptions) => Promise<T>;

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

  async cluster(spec: object = {}, hostCount = this.size): Promise<Cluster> {
    const document = clusterDocument(hostCount, spec, { k0sBinaryPath: 'k0s' });
    await writeFile(join(this.directory, 'k0s'), `stands for ${JSON.stringify(document.spec.k0s)}`);
    return (await defineCluster(document, { cwd: this.directory, env: {} })).cluster;
  }

  run<T>(operation: Operation<T>, cluster: Cluster): Promise<T> {
    return operation(cluster, { connector: this.#fleet, env: { K0SWAY_CACHE_DIR: this.directory } });
  }

  async measure<T>(work: string, operation: Operation<T>, cluster: Cluster): Promise<T & { row: Row }> {
    const fleet = this.#fleet;
    fleet.commands = fleet.stackFiles = fleet.api.calls = 0;
    const startedAt = performance.now();
    const result = await this.run(operation, cluster);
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
