import { K0swayError } from '@k0sway/secrets';
import type { Client } from '../api/client.js';
import { isUncertain } from '../api/failures.js';
import type { RunOptions } from '../events.js';
import { backoffMs, pause } from '../pause.js';
import type { Wanted } from '../plan/properties.js';
import { isLeaving, isStuck, type NodePool, titleOf } from '../pool.js';

/** For this many polls after a write, the API may still show the state from before it. */
const LAGGING_POLLS = 5;

type Reading = NodePool | undefined;

/** Changes the pools of one cluster, and waits for them. */
export class PoolWriter {
  constructor(
    private readonly client: Client,
    private readonly cluster: string,
    private readonly options: RunOptions & { waitSeconds: number },
  ) {}

  /** A creation whose answer is lost is looked for, and never sent again. */
  async create(target: Wanted, known: readonly NodePool[]): Promise<NodePool> {
    this.options.onEvent?.({ type: 'writing', action: 'create', pool: target.name ?? '' });
    try {
      return await this.client.create(this.cluster, target);
    } catch (error) {
      if (!isUncertain(error)) throw error;
      for (let round = 0; round < LAGGING_POLLS; round++) {
        await pause(backoffMs(round, this.options), this.options);
        const created = (await this.client.pools(this.cluster)).find(
          ({ id, properties }) => properties.name === target.name && !known.some((pool) => pool.id === id),
        );
        if (created) return created;
      }
      throw new K0swayError('ionos-create-unconfirmed', `The pool has not appeared. ${error.message}`, {
        cause: error,
        hint: 'Run the command again in a minute: it creates the pool only if it is still missing.',
      });
    }
  }

  update(pool: NodePool, body: object): Promise<NodePool> {
    this.options.onEvent?.({ type: 'writing', action: 'update', pool: titleOf(pool) });
    return this.client.update(this.cluster, pool.id, body);
  }

  delete(pool: NodePool): Promise<void> {
    this.options.onEvent?.({ type: 'writing', action: 'delete', pool: titleOf(pool) });
    return this.client.delete(this.cluster, pool.id);
  }

  /** Throws if somebody has deleted the pool since the plan. */
  async reread(pool: NodePool): Promise<NodePool> {
    const reading = await this.client.pool(this.cluster, pool.id);
    if (!reading || isLeaving(reading)) throw poolFailed(pool, reading);
    return reading;
  }

  /** Until no operation is under way, however the last one ended. */
  async untilIdle(pool: NodePool): Promise<NodePool> {
    const last = isIdle(pool) ? pool : await this.#poll(pool, isIdle);
    if (!last || isLeaving(last)) throw poolFailed(pool, last);
    return last;
  }

  /** `before` is what the API showed before our write: nothing, for a creation. */
  async untilActive(pool: NodePool, before?: NodePool): Promise<NodePool> {
    const last = await this.#poll(pool, isIdle, stateOf(before));
    if (last?.metadata.state !== 'ACTIVE') throw poolFailed(pool, last);
    return last;
  }

  async untilGone(pool: NodePool): Promise<void> {
    const hasEnded = (reading: Reading): boolean =>
      ['GONE', 'TERMINATED', 'FAILED_DESTROYING'].includes(stateOf(reading));
    const last = await this.#poll(pool, hasEnded, stateOf(pool));
    if (last?.metadata.state === 'FAILED_DESTROYING') throw poolFailed(pool, last);
  }

  async #poll(
    pool: NodePool,
    hasEnded: (reading: Reading) => boolean,
    stateBeforeWrite?: string,
  ): Promise<Reading> {
    const { waitSeconds, onEvent } = this.options;
    const deadline = performance.now() + waitSeconds * 1000;
    let hasMoved = false;
    for (let round = 0; ; round++) {
      const reading = await this.client.pool(this.cluster, pool.id);
      const state = stateOf(reading);
      onEvent?.({ type: 'state', pool: titleOf(pool), state });
      const leftMs = deadline - performance.now();
      hasMoved ||= state !== stateBeforeWrite;
      const isBelieved = hasMoved || round >= LAGGING_POLLS || leftMs <= 0;
      if (hasEnded(reading) && isBelieved) return reading;
      if (leftMs <= 0) throw timedOut(pool, state, waitSeconds);
      await pause(Math.min(leftMs, backoffMs(round, this.options)), this.options);
    }
  }
}

function stateOf(reading: Reading): string {
  return reading?.metadata.state ?? 'GONE';
}

function isIdle(reading: Reading): boolean {
  return !reading || reading.metadata.state === 'ACTIVE' || isStuck(reading);
}

export function poolFailed(pool: NodePool, reading: Reading): K0swayError {
  const state = stateOf(reading);
  return new K0swayError('ionos-pool-failed', `${titleOf(pool)} is ${state}.`, {
    hint: "Look at the pool and at the contract's resource limits in the Data Center Designer.",
    details: { id: pool.id, state },
  });
}

function timedOut(pool: NodePool, state: string, seconds: number): K0swayError {
  return new K0swayError('ionos-wait-timeout', `${titleOf(pool)} is still ${state} after ${seconds}s.`, {
    hint: 'IONOS carries on. Run the command again to go on waiting, or raise wait_timeout.',
    details: { id: pool.id, state },
  });
}
