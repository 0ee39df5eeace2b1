import { EventEmitter, once } from 'node:events';
import { messageOf } from '@k0sway/secrets';
import { connectionLost, excerpt, noTerminal, refusedCommand } from '../errors.js';
import type { Link, Shell } from '../shell/link.js';
import { MOST_SPARES } from './channels.js';
import { type Destination, dial } from './dial.js';
import type { Session } from './login.js';

// sshd allows ten by default.
const CHANNELS_PER_CONNECTION = 10 - MOST_SPARES;
const MAX_CONNECTIONS = 8;

interface Pooled {
  session: Promise<Session>;
  channels: number;
  /** Lowered to what the server was seen to allow. */
  capacity: number;
  hasServed: boolean;
}

/** The connections to one host: one, and more only when the server refuses a channel. */
export class NodeSshLink implements Link {
  readonly #destination: Destination;
  readonly #pool = new Set<Pooled>();
  readonly #closed = new AbortController();
  readonly #events = new EventEmitter().setMaxListeners(0);
  #capacity = CHANNELS_PER_CONNECTION;

  constructor(destination: Destination) {
    this.#destination = destination;
  }

  async connect(): Promise<void> {
    await this.session();
  }

  session(): Promise<Session> {
    const [first = this.#grow()] = this.#pool;
    return first.session;
  }

  async start(
    commandLine: string,
    { terminal, signal }: { terminal: boolean; signal: AbortSignal },
  ): Promise<Shell> {
    for (let refusals = 0; ; refusals += 1) {
      const pooled = await this.#reserve(signal);
      const release = (): void => {
        pooled.channels -= 1;
        this.#events.emit('vacancy');
      };
      const session = await pooled.session;
      const { lost } = session;
      try {
        signal.throwIfAborted();
        const channel = await session.channels.start(commandLine, terminal);
        pooled.hasServed = true;
        const stop = (): void => {
          channel.close();
          // ssh2 lets go of a channel only once its output is read.
          channel.resume().stderr.resume();
          release();
        };
        return { stdin: channel, stdout: channel, stderr: channel.stderr, lost, stop };
      } catch (error) {
        release();
        signal.throwIfAborted();
        lost.throwIfAborted();
        this.#refused(pooled, session, error, refusals);
      }
    }
  }

  close(): Promise<void> {
    this.#closed.abort(connectionLost(this.#destination.target.label, 'the transport was closed'));
    return Promise.resolve();
  }

  async #reserve(signal: AbortSignal): Promise<Pooled> {
    for (;;) {
      const free = [...this.#pool].find(({ channels, capacity }) => channels < capacity);
      const pooled = free ?? (this.#pool.size < MAX_CONNECTIONS ? this.#grow() : undefined);
      if (pooled) {
        pooled.channels += 1;
        return pooled;
      }
      await once(this.#events, 'vacancy', { signal });
    }
  }

  #grow(): Pooled {
    const session = dial(this.#destination, this.#closed.signal);
    const pooled = { session, channels: 0, capacity: this.#capacity, hasServed: false };
    const remove = (): void => {
      this.#pool.delete(pooled);
      this.#events.emit('vacancy');
    };
    session.then(({ lost }) => (lost.aborted ? remove() : lost.addEventListener('abort', remove)), remove);
    this.#pool.add(pooled);
    return pooled;
  }

  #refused(pooled: Pooled, session: Session, error: unknown, earlierRefusals: number): void {
    const { target, context } = this.#destination;
    if (messageOf(error).includes('pseudo-terminal')) throw noTerminal(target.label);
    const servesNobody = !pooled.hasServed && pooled.channels === 0;
    if (servesNobody || !(error instanceof Error && 'reason' in error)) {
      throw refusedCommand(target.label, excerpt(messageOf(error)));
    }
    context.debug(target.label, `a channel was refused beside ${pooled.channels} others`);
    if (pooled.channels > 0) this.#capacity = pooled.capacity = pooled.channels;
    // sshd frees a session a moment after its end, but keeps one whose command we gave up on.
    else if (earlierRefusals > 0) session.end();
  }
}
