import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { K0swayError } from '@k0sway/secrets';
import { type ApiObject, type KubeApi, tolerate } from './api.js';
import { pathOf } from './paths.js';

const LEASE = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };
const LEASE_NAME = 'k0sway-bootstrap';

interface LeaseSpec {
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  leaseTransitions?: number;
}

interface ElectionOptions {
  namespace: string;
  durationMs: number;
  signal: AbortSignal;
  onError: (error: unknown) => void;
}

/** Leadership by Lease. Expiry is timed on this machine alone, so clocks need not agree. */
export class Election {
  readonly #identity = `${hostname()}_${randomUUID()}`;
  readonly #metadata: { name: string; namespace: string };
  readonly #path: string;
  #seen = { version: '', at: 0 };

  /** `api` must outlive the signal, for the lease to be handed back. */
  constructor(
    private readonly api: KubeApi,
    private readonly options: ElectionOptions,
  ) {
    this.#metadata = { name: LEASE_NAME, namespace: options.namespace };
    this.#path = pathOf({ ...LEASE, metadata: this.#metadata });
  }

  /** Waits for the lease, then runs `work` with a signal that aborts before anybody else may take over. */
  async lead(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal, onError } = this.options;
    // A first failure is a fault of the set-up, which waiting would not cure.
    let held = await this.#claim();
    while (!held) {
      await this.#pause(signal);
      held = (await this.#claim().catch(onError)) === true;
    }
    const term = new AbortController();
    const leading = AbortSignal.any([signal, term.signal]);
    const renewing = this.#renew(leading, term);
    try {
      await work(leading);
      leading.throwIfAborted();
    } finally {
      term.abort();
      await renewing;
      await this.#release().catch(onError);
    }
  }

  async #renew(leading: AbortSignal, term: AbortController): Promise<void> {
    const hint = 'Another replica takes over. Start this one again.';
    const lose = (): void => term.abort(new K0swayError('leadership-lost', 'The lease was lost.', { hint }));
    const deadline = setTimeout(lose, (this.options.durationMs * 2) / 3);
    while (!leading.aborted) {
      const held = await this.#claim().catch(this.options.onError);
      if (held) deadline.refresh();
      else if (held === false) lose();
      await this.#pause(leading).catch(() => undefined);
    }
    clearTimeout(deadline);
  }

  async #claim(): Promise<boolean> {
    const lease = await this.api.findOrCreate(this.#path, () => ({ ...LEASE, metadata: this.#metadata }));
    const {
      holderIdentity,
      leaseDurationSeconds = 0,
      leaseTransitions = -1,
    } = (lease.spec ?? {}) as LeaseSpec;
    const version = lease.metadata.resourceVersion;
    if (version !== this.#seen.version) this.#seen = { version, at: performance.now() };
    const ours = holderIdentity === this.#identity;
    const expired = performance.now() - this.#seen.at >= leaseDurationSeconds * 1000;
    if (holderIdentity && !ours && !expired) return false;
    // A Lease's times have microseconds.
    const now = new Date().toISOString().replace('Z', '000Z');
    return this.#write(lease, {
      holderIdentity: this.#identity,
      leaseDurationSeconds: Math.ceil(this.options.durationMs / 1000),
      renewTime: now,
      ...(!ours && { acquireTime: now, leaseTransitions: leaseTransitions + 1 }),
    });
  }

  async #release(): Promise<void> {
    const lease = await this.api.get(this.#path);
    if ((lease.spec as LeaseSpec).holderIdentity === this.#identity)
      await this.#write(lease, { holderIdentity: null });
  }

  async #write({ metadata: { resourceVersion } }: ApiObject, spec: object): Promise<boolean> {
    return Boolean(
      await this.api.patch(this.#path, { metadata: { resourceVersion }, spec }).catch(tolerate(409)),
    );
  }

  #pause(signal: AbortSignal): Promise<void> {
    return sleep(this.options.durationMs / 8, undefined, { signal });
  }
}
