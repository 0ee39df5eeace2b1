import { once } from 'node:events';
import { messageOf } from '@k0sway/secrets';
import { Releases } from '../node/releases.js';
import { clusterSchema, type Owner, ownerSchema, type WorkloadCluster } from '../resources/cluster-api.js';
import { type ConfigKind, GROUP } from '../resources/schema.js';
import { isWaiting } from '../resources/status.js';
import type { ApiObject, KubeApi } from './api.js';
import type { Context, OwnerKind } from './context.js';
import type { ControllerOptions } from './options.js';
import { pathOf } from './paths.js';
import { WorkQueue } from './queue.js';
import { type Outcome, reconcile } from './reconcile.js';
import { Watched } from './watched.js';
import { Workloads } from './workloads.js';

const CONFIG_KINDS: readonly ConfigKind[] = ['K0sControllerConfig', 'K0sWorkerConfig'];
const CONFIGS_AT_ONCE = 32;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;
const DEFAULT_TOKEN_LIFETIME_MS = 3_600_000;

export interface ClusterApi {
  apiVersion: string;
  ownerKinds: readonly OwnerKind[];
}

/** Watches and reconciles until the signal aborts. */
export class Provider {
  readonly #context: Context;
  readonly #queue = new WorkQueue(CONFIGS_AT_ONCE, (key) => this.#work(key));
  readonly #failures = new Map<string, { count: number; message: string }>();

  constructor(
    api: KubeApi,
    private readonly clusterApi: ClusterApi,
    private readonly options: ControllerOptions & { signal: AbortSignal },
  ) {
    this.#context = {
      api,
      clusterApi: clusterApi.apiVersion,
      configs: { K0sControllerConfig: new Watched(), K0sWorkerConfig: new Watched() },
      owners: { Machine: new Watched(), MachinePool: new Watched() },
      clusters: new Watched(),
      workloads: new Workloads(api),
      releases: new Releases(options),
      tokenLifetimeMs: options.tokenLifetimeMs ?? DEFAULT_TOKEN_LIFETIME_MS,
    };
  }

  async run(): Promise<void> {
    const { signal, onEvent } = this.options;
    await this.#watch();
    onEvent?.({ type: 'leading' });
    this.#queue.start();
    if (!signal.aborted) await once(signal, 'abort');
    await this.#queue.stop();
  }

  async #watch(): Promise<void> {
    const { api, configs, owners, clusters, clusterApi } = this.#context;
    const sourceOf = (
      apiVersion: string,
      kind: string,
    ): { path: string; onError: (error: unknown) => void } => ({
      path: pathOf({ apiVersion, kind, metadata: { namespace: this.options.namespace } }),
      onError: (error) =>
        this.options.onEvent?.({ type: 'problem', subject: kind, message: messageOf(error) }),
    });
    await Promise.all([
      ...CONFIG_KINDS.map((kind) =>
        configs[kind].start(api, {
          ...sourceOf(`${GROUP}/v1beta1`, kind),
          read: (object) => object,
          essence: ({ metadata: { uid, generation, annotations, ownerReferences } }) => [
            uid,
            generation,
            annotations,
            ownerReferences,
          ],
          onChange: (object) => this.#enqueue(object),
        }),
      ),
      ...this.clusterApi.ownerKinds.map((kind) =>
        owners[kind].start(api, {
          ...sourceOf(clusterApi, kind),
          read: (object) => ownerSchema.parse(object),
          onChange: (owner) => this.#ownerChanged(owner),
        }),
      ),
      clusters.start(api, {
        ...sourceOf(clusterApi, 'Cluster'),
        read: (object) => clusterSchema.parse(object),
        onChange: (cluster) => this.#clusterChanged(cluster),
      }),
    ]);
  }

  #enqueue({ kind, metadata }: ApiObject): void {
    this.#queue.add(`${kind}/${metadata.namespace}/${metadata.name}`);
  }

  #ownerChanged({ namespace, config }: Owner): void {
    const kind = CONFIG_KINDS.find((known) => known === config?.kind);
    const object = kind && this.#context.configs[kind].get(namespace, config?.name ?? '');
    if (object) this.#enqueue(object);
  }

  #clusterChanged(cluster: WorkloadCluster): void {
    this.#context.workloads.forget(cluster);
    for (const owner of Object.values(this.#context.owners).flatMap((watched) => watched.all())) {
      if (owner.namespace === cluster.namespace && owner.clusterName === cluster.name)
        this.#ownerChanged(owner);
    }
  }

  async #work(subject: string): Promise<number | undefined> {
    const { signal, onEvent } = this.options;
    const [kind, namespace = '', name = ''] = subject.split('/');
    const object = this.#context.configs[kind as ConfigKind].get(namespace, name);
    const failed = (error: unknown): Outcome => ({
      obstacle: { reason: 'InternalError', message: messageOf(error) },
    });
    const { becameReady, obstacle, againMs } = object
      ? await reconcile(this.#context, object).catch(failed)
      : {};
    if (signal.aborted) return undefined;
    if (becameReady) onEvent?.({ type: 'ready', subject });
    if (!obstacle) {
      this.#failures.delete(subject);
      return againMs;
    }
    const { message } = obstacle;
    const { count = 0, message: previous } = this.#failures.get(subject) ?? {};
    this.#failures.set(subject, { count: count + 1, message });
    if (message !== previous)
      onEvent?.({ type: isWaiting(obstacle) ? 'waiting' : 'problem', subject, message });
    return Math.min(FIRST_RETRY_MS * 2 ** count, LONGEST_RETRY_MS);
  }
}
