import { randomInt } from 'node:crypto';
import type { Target } from '../declare/declaration.js';
import type { Held } from '../host/shell.js';
import type { Session } from '../session.js';

/** How many hosts one host serves at once. */
const FAN_OUT = 3;
const SERVE_SECONDS = 1800;
/** After this many hosts have failed to reach a peer, the network is taken not to allow it. */
const MISSES_TO_GIVE_UP = 2;

/** An upload that has not moved for this long no longer holds the next host back. */
const STALL_MS = 20_000;

export interface Peer {
  address: string;
  port: number;
}

export interface Courier {
  direct(onProgress: () => void): Promise<void>;
  /** Resolves to false when the peer could not be reached, or sent something else. */
  fromPeer(peer: Peer): Promise<boolean>;
}

interface Source extends Peer {
  listener: Held;
}

/**
 * Spreads one public file: the first host gets it from us, and each host that has it passes it on. Every host
 * verifies the digest for itself, so no peer needs to be trusted.
 */
class Swarm {
  readonly #free: Source[] = [];
  readonly #waiting: ((source: Source | undefined) => void)[] = [];
  readonly #listeners: Held[] = [];
  /** Transfers under way, each of which may yield a source. */
  #active = 0;
  #misses = 0;

  constructor(private readonly session: Session) {}

  /** `path` is where the file will stay until this resolves. */
  async deliver(target: Target, path: string, courier: Courier): Promise<void> {
    const source = await this.#turn();
    try {
      const passed = source && (await courier.fromPeer(source).finally(() => this.#offer(source)));
      if (source && !passed && ++this.#misses >= MISSES_TO_GIVE_UP) this.#dismiss(this.#waiting.length);
      if (!passed) await this.#upload(courier);
      if (this.#waiting.length > 0) await this.#serve(target, path);
    } finally {
      if (--this.#active === 0) this.#dismiss(1);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#listeners.map((listener) => listener.release()));
  }

  async #upload(courier: Courier): Promise<void> {
    const stalled = setTimeout(() => this.#dismiss(1), STALL_MS);
    await courier.direct(() => stalled.refresh()).finally(() => clearTimeout(stalled));
  }

  /** Resolves to a peer, or to nothing for a host that is to get the file from us. */
  #turn(): Promise<Source | undefined> {
    return new Promise((resolve) => {
      const begin = (source: Source | undefined): void => {
        this.#active++;
        resolve(source);
      };
      if (this.#misses >= MISSES_TO_GIVE_UP) begin(undefined);
      else if (this.#free.length > 0 || this.#active === 0) begin(this.#free.shift());
      else this.#waiting.push(begin);
    });
  }

  #offer(source: Source): void {
    const next = this.#waiting.shift();
    if (next) next(source);
    else this.#free.push(source);
  }

  #dismiss(count: number): void {
    this.#waiting.splice(0, count).forEach((begin) => begin(undefined));
  }

  async #serve({ host, privateAddresses: [address] }: Target, path: string): Promise<void> {
    const port = randomInt(20_000, 30_000);
    const variables = { ADDRESS: address, PORTS: port, SECONDS_OPEN: SERVE_SECONDS, FILE: path };
    const listener = address
      ? await this.session
          .shell(host)
          .hold('listen', variables)
          .catch(() => undefined)
      : undefined;
    if (listener) this.#listeners.push(listener);
    if (!address || !listener?.firstLine.includes(String(port))) {
      if (++this.#misses >= MISSES_TO_GIVE_UP) this.#dismiss(this.#waiting.length);
      return;
    }
    for (let slot = 0; slot < FAN_OUT; slot++) this.#offer({ address, port, listener });
  }
}

export class Swarms {
  readonly #byDigest = new Map<string, Swarm>();

  constructor(private readonly session: Session) {}

  for(digest: string): Swarm {
    const swarm = this.#byDigest.get(digest) ?? new Swarm(this.session);
    this.#byDigest.set(digest, swarm);
    return swarm;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byDigest.values()].map((swarm) => swarm.close()));
  }
}
