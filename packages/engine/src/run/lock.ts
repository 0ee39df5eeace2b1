import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Host, isController } from '@k0sway/config';
import { isK0swayError, K0swayError } from '@k0sway/secrets';
import { refusal } from '../errors.js';
import type { Held } from '../host/shell.js';
import type { ObservedHost } from '../observe/facts.js';
import { operatorName } from '../operator.js';
import type { Session } from '../session.js';

const HEARTBEAT_MS = 5_000;
const SILENCE_SECONDS = 30;
const REGAIN_PATIENCE_MS = 60_000;

/**
 * Held on every controller that answers, and needed on a majority. It dies with its connection or a missed
 * heartbeat. One that is lost is taken again, unless somebody else has had it since.
 */
export class ClusterLock {
  readonly #holder = `${operatorName()}, process ${process.pid}, since ${new Date().toISOString()} (${randomUUID().slice(0, 8)})`;
  readonly #held = new Map<Host, Held>();
  readonly #heartbeat = setInterval(() => this.#held.forEach((held) => held.beat()), HEARTBEAT_MS).unref();
  readonly #previous = new Map<Host, string>();
  #regaining: Promise<void> | undefined;
  #overtaken = false;

  private constructor(
    private readonly session: Session,
    private readonly hosts: readonly Host[],
    private readonly needed: number,
  ) {}

  /** `needed` defaults to a majority of the file's controllers. */
  static async take(
    session: Session,
    observed: readonly ObservedHost[],
    needed?: number,
  ): Promise<ClusterLock> {
    const { hosts, majority } = lockHolders(session.cluster.hosts, observed);
    const lock = new ClusterLock(session, hosts, needed ?? majority);
    try {
      await lock.#takeAll();
      return lock;
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  /** Whether no other run was under way when the hosts were observed, and none has been since. */
  followsDirectly(observed: readonly ObservedHost[]): boolean {
    return observed.every(({ host, facts: { lastLock } }) => {
      const previous = this.#previous.get(host);
      if (previous === undefined) return true;
      return previous === lastLock && (lastLock === '' || lastLock.endsWith(', released'));
    });
  }

  /** Resolves once the lock is certain to be ours. */
  async confirm(): Promise<void> {
    if (this.#overtaken) throw overtaken();
    if (this.#held.size === this.hosts.length) return;
    this.#regaining ??= this.#regain().finally(() => (this.#regaining = undefined));
    if (this.#held.size < this.needed) await this.#regaining;
    else this.#regaining.catch(() => undefined);
  }

  async release(): Promise<void> {
    clearInterval(this.#heartbeat);
    await Promise.all([...this.#held.values()].map((held) => held.release()));
  }

  /** Two runs meet on the first host, so that one of them wins it whole. */
  async #takeAll(): Promise<void> {
    const [first, ...rest] = this.hosts;
    if (!first || this.hosts.length < this.needed) {
      throw refusal(
        'no-majority',
        'Too few controllers answer to lock the cluster.',
        'Bring them back, or see `k0sway recover`.',
      );
    }
    await this.#takeOn(first);
    const results = await Promise.allSettled(rest.map((host) => this.#takeOn(host)));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  }

  /** Resolves to the holder before us. */
  async #takeOn(host: Host): Promise<string> {
    const held = await this.session
      .shell(host)
      .hold('lock', { HOLDER: this.#holder, SILENCE: SILENCE_SECONDS });
    const other = held.firstLine.replace(/^\S+ ?/, '');
    if (!held.firstLine.startsWith('held')) {
      await held.release();
      throw refusal(
        'locked',
        `the cluster is locked by ${other}.`,
        'Wait for that run. If it has died, its lock frees itself within 30 seconds.',
        host.name,
      );
    }
    this.#held.set(host, held);
    this.#previous.set(host, other);
    void held.ended.then(() => this.#held.get(host) === held && this.#held.delete(host));
    return other;
  }

  async #regain(): Promise<void> {
    const deadline = Date.now() + REGAIN_PATIENCE_MS;
    for (;;) {
      // While we hold enough of it, another run can only have tried the rest and given up.
      const exposed = this.#held.size < this.needed;
      for (const host of this.hosts.filter((other) => !this.#held.has(other))) {
        const othersHadIt = await this.#retakeOn(host);
        if (othersHadIt && exposed) {
          this.#overtaken = true;
          await this.release();
          throw overtaken();
        }
      }
      if (this.#held.size >= this.needed) return;
      if (Date.now() > deadline) throw lost('The cluster lock was lost with its connection.');
      await sleep(500, undefined, { signal: this.session.signal });
    }
  }

  /** Resolves to whether anybody else is known to have held it since we did. */
  async #retakeOn(host: Host): Promise<boolean> {
    try {
      const previous = await this.#takeOn(host);
      return previous !== '' && !previous.startsWith(this.#holder);
    } catch (error) {
      // Our own lock can outlive its connection for a while.
      return isK0swayError(error) && error.code === 'locked' && !error.message.includes(this.#holder);
    }
  }
}

/** The controllers, or every host of a file that has none. Their order comes from the hosts, so that two files agree on it. */
function lockHolders(
  declared: readonly Host[],
  observed: readonly ObservedHost[],
): { hosts: Host[]; majority: number } {
  const controllers = observed.filter(({ host }) => isController(host.role));
  const counted = declared.filter(
    (host) => isController(host.role) && (!host.reset || controllers.some((other) => other.host === host)),
  );
  const identity = ({ facts: { machine } }: ObservedHost): string =>
    `${machine.hostname} ${machine.machineId}`;
  const holders = [...(counted.length > 0 ? controllers : observed)];
  holders.sort((a, b) => (identity(a) < identity(b) ? -1 : 1));
  return { hosts: holders.map(({ host }) => host), majority: Math.floor(counted.length / 2) + 1 };
}

function overtaken(): K0swayError {
  return lost('Another run has taken the cluster lock.');
}

function lost(message: string): K0swayError {
  return new K0swayError('lock-lost', message, {
    hint: 'Run the command again: it carries on from where the hosts stand.',
  });
}
