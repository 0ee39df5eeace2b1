import { randomInt } from 'node:crypto';
import type { Host } from '@k0sway/config';
import type { Target } from '../declare/declaration.js';
import type { Held } from '../host/shell.js';
import type { Variables } from '../host/variables.js';
import type { Session } from '../session.js';
import { type Send, Upload } from './upload.js';

/** How many hosts one host serves at once. */
const FAN_OUT = 3;
const SERVE_SECONDS = 1800;
const LISTEN_PATIENCE_MS = 10_000;
/** After this many misses with no success, the network is taken not to allow it. One odd host cannot cause them all. */
const MISSES_TO_GIVE_UP = 2 * FAN_OUT;

export interface Peer {
  address: string;
  port: number;
}

export interface Courier {
  direct: Send;
  /** Resolves to false when the peer could not be reached, stalled, or sent something else. */
  fromPeer(peer: Peer): Promise<boolean>;
}

/** With no peer, the host gets the file from us, perhaps in a race against an upload that is slow. */
interface Turn {
  peer?: Peer;
  against?: Upload;
}

/**
 * Spreads one public file: the first host gets it from us, and each host that has it passes it on. Every host
 * verifies the digest for itself, so no peer needs to be trusted.
 */
class Swarm {
  readonly #serving = new Set<Peer>();
  /** A peer stands here once for each host that it could take on. */
  #free: Peer[] = [];
  readonly #waiting: ((turn: Turn) => void)[] = [];
  readonly #listeners: Held[] = [];
  /** Transfers under way, each of which may yield a peer. */
  #active = 0;
  #misses = 0;
  #peersWork = false;
  #racing = false;

  constructor(private readonly session: Session) {}

  /** `path` is where the file will stay until this resolves. */
  async deliver(target: Target, path: string, courier: Courier): Promise<void> {
    let [misses, keepsPlace] = [0, false];
    for (;;) {
      const { peer, against } = await this.#turn(keepsPlace);
      // A rival that loses goes to the back, so that the next race is with another.
      keepsPlace = against === undefined;
      try {
        const passed = peer !== undefined && (await this.#pass(peer, courier));
        const missed = peer !== undefined && !passed;
        // The first miss may be that peer's fault. Where peers work, a later one is this host's.
        if (missed && ++misses === 1) continue;
        const isOdd = missed && this.#peersWork;
        if (!passed && !(await this.#upload(courier, against))) continue;
        if (!isOdd && this.#waiting.length > 0) await this.#serve(target, path);
        return;
      } finally {
        this.#active--;
        this.#dispatch();
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#listeners.map((listener) => listener.release()));
  }

  #turn(atFront: boolean): Promise<Turn> {
    return new Promise((resolve) => {
      if (atFront) this.#waiting.unshift(resolve);
      else this.#waiting.push(resolve);
      this.#dispatch();
    });
  }

  #dispatch(): void {
    const hopeless = !this.#peersWork && this.#misses >= MISSES_TO_GIVE_UP;
    while (this.#waiting.length > 0 && (hopeless || this.#free.length > 0 || this.#active === 0))
      this.#begin({ peer: hopeless ? undefined : this.#free.shift() });
  }

  #begin(turn: Turn): void {
    this.#active++;
    this.#waiting.shift()?.(turn);
  }

  /** A peer that one host has missed is offered to no other. */
  async #pass(peer: Peer, courier: Courier): Promise<boolean> {
    let passed = false;
    try {
      passed = await courier.fromPeer(peer);
      return passed;
    } finally {
      this.#peersWork ||= passed;
      if (!passed) this.#retire(peer);
      if (this.#serving.has(peer)) this.#free.push(peer);
      this.#dispatch();
    }
  }

  #retire(peer: Peer): void {
    this.#misses++;
    this.#serving.delete(peer);
    this.#free = this.#free.filter((other) => other !== peer);
  }

  /** Resolves to false if it lost a race. */
  #upload(courier: Courier, against: Upload | undefined): Promise<boolean> {
    const upload: Upload = new Upload(courier.direct, () => {
      if (this.#racing || this.#serving.size > 0 || this.#waiting.length === 0) return;
      this.#racing = true;
      this.#begin({ against: upload });
    });
    void against?.race(upload).finally(() => (this.#racing = false));
    return upload.done;
  }

  async #serve({ host, privateAddresses: [address] }: Target, path: string): Promise<void> {
    const port = randomInt(20_000, 30_000);
    const variables = { ADDRESS: address, PORTS: port, SECONDS_OPEN: SERVE_SECONDS, FILE: path };
    const listener = address ? await this.#listen(host, variables) : undefined;
    if (listener) this.#listeners.push(listener);
    if (!address || !listener?.firstLine.includes(String(port))) {
      this.#misses += FAN_OUT;
      return;
    }
    const peer = { address, port };
    this.#serving.add(peer);
    this.#free.push(...Array<Peer>(FAN_OUT).fill(peer));
  }

  /** Others wait for this, so a host that is slow about it is passed over. */
  async #listen(host: Host, variables: Variables): Promise<Held | undefined> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), LISTEN_PATIENCE_MS);
    return this.session
      .shell(host)
      .hold('listen', variables, { signal: late.signal })
      .catch(() => undefined)
      .finally(() => clearTimeout(timer));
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
