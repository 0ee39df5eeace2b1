import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Cluster, loadCluster } from '@k0sway/config';
import type { EngineOptions } from '@k0sway/engine';
import { chart, chartRepository, configMap, manifest } from '../../../apps/e2e/support/fixtures.js';
import { Testbed } from '../../../apps/e2e/support/testbed.js';
import { times } from '../breadth/inputs.js';
import { ROUND_TRIP_MS } from '../suites.js';

/** The small input. */
export const SIZES = { workers: 2, objects: 50, charts: 1, logLines: 1000, backupMegabytes: 10 } as const;

const FINGERPRINT = "ssh-keyscan -t ed25519 127.0.0.1 2>/dev/null | ssh-keygen -lf - | cut -d ' ' -f 2";
/** `logs` reads the units of both roles, and on a worker this name is free. */
const AS_K0S = 'systemd-run -q --wait --unit k0scontroller -p LogRateLimitIntervalSec=0';
const LOG_LINE = 'level=info msg=Reconciled component=applier-manager stack=items resource=%g';

export type Call = (cluster: Cluster, options: EngineOptions, site: Site) => Promise<unknown>;

/** A running cluster of three controllers, whose workers, add-ons, log and backup all grow with `scale`. */
export class Site {
  readonly bed = new Testbed();
  /** Of worker-1's key. */
  fingerprint = '';
  #repository: object = {};

  private constructor(readonly scale: number) {}

  static async use(
    scale: number,
    k0s: string | undefined,
    work: (site: Site) => Promise<void>,
  ): Promise<void> {
    const site = new Site(scale);
    try {
      await site.bed.start({
        controllers: 3,
        workers: site.size('workers'),
        latencyMs: ROUND_TRIP_MS,
        ...(k0s && { k0s }),
      });
      await site.#populate();
      await work(site);
    } finally {
      await site.bed.stop();
    }
  }

  size(what: keyof typeof SIZES): number {
    return SIZES[what] * this.scale;
  }

  /** Where an operation may write a file that must not exist yet. */
  get out(): string {
    return join(this.bed.dir, 'out', 'file');
  }

  get archive(): string {
    return join(this.bed.dir, 'backup.tar.gz');
  }

  async clear(): Promise<void> {
    await mkdir(join(this.bed.dir, 'out'), { recursive: true });
    await rm(this.out, { force: true });
  }

  async command(words: readonly string[]): Promise<void> {
    const { failed, all } = await this.bed.spawn(...words);
    if (failed) throw new Error(`${words.join(' ')} failed:\n${all}`);
  }

  /** Loads the file too, as a command does. */
  async call(call: Call): Promise<unknown> {
    const env = this.bed.environment;
    const { cluster } = await loadCluster({ cwd: this.bed.dir, env });
    return call(cluster, { env }, this);
  }

  async editEveryObject(): Promise<void> {
    const objects = times(this.size('objects'), (index) => configMap(`item-${index}`, { id: randomUUID() }));
    await this.bed.write('stack/items.yaml', manifest(...objects));
  }

  editEveryChart(): void {
    const charts = times(this.size('charts'), (index) =>
      chart(`greeter-${index}`, { values: { greeting: `hello-${randomUUID()}` } }),
    );
    this.bed.spec.k0s.config.spec.extensions = { helm: { repositories: [this.#repository], charts } };
  }

  async fillLog(): Promise<void> {
    await this.bed.sh('worker-1', `${AS_K0S} sh -c 'seq -f "${LOG_LINE}" ${this.size('logLines')}; sleep 1'`);
  }

  async #populate(): Promise<void> {
    const { bed } = this;
    this.#repository = await chartRepository(bed);
    bed.spec.k0s.dynamicConfig = true;
    bed.spec.manifests = { items: { src: 'stack' } };
    this.editEveryChart();
    await this.editEveryObject();
    await bed.ok('apply');

    this.fingerprint = await bed.sh('worker-1', FINGERPRINT);

    const ballast = `head -c ${this.size('backupMegabytes')}000000 /dev/urandom >/var/lib/k0s/images/ballast`;
    await bed.everywhere(`mkdir -p /var/lib/k0s/images && ${ballast}`, bed.names.slice(0, 3));
    await bed.ok('backup', '--out', this.archive);
  }
}
