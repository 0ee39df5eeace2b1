import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { comparePositions, type Message, type Reply, type Status } from './protocol.js';
import { applyChange, isMajority, type Change, type State } from './state.js';

interface MemberOptions {
  url: string;
  etcdMinor: string;
  state: State;
  save: (state: State) => void;
  send: (url: string, message: Message) => Promise<Reply>;
}

const LEADER_WAIT_MS = 7000;

/**
 * One member of a replicated datastore: etcd's rules of quorum, with far less machinery. The leader sends its
 * whole state after each change. With no leader, the most advanced member that sees a majority takes over.
 */
export class Member extends EventEmitter<{ change: [] }> {
  state: State;
  readonly #options: MemberOptions;
  readonly #peers = new Map<string, Status>();
  #leader: string | undefined;
  #replicated = -1;
  #replication: Promise<unknown> = Promise.resolve();

  constructor(options: MemberOptions) {
    super();
    if (options.etcdMinor < options.state.etcdMinor) {
      const cause = `server version ${options.etcdMinor} is lower than determined cluster version ${options.state.etcdMinor}`;
      throw new Error(`invalid downgrade; ${cause}`);
    }
    this.setMaxListeners(0);
    this.#options = options;
    this.state = options.state;
    options.save(this.state);
  }

  get isLeader(): boolean {
    return this.#leader === this.#options.url;
  }

  /** Polls the other members and settles who leads. */
  async tick(): Promise<void> {
    await Promise.all(this.#others().map((url) => this.#greet(url)));
    const live = this.#live();
    const best = [...live].sort((one, other) => comparePositions(other, one));
    if (!isMajority(live.length, this.state) || !this.#isMember()) {
      this.#leader = undefined;
      return;
    }
    this.#leader = best.find(({ isLeader }) => isLeader)?.url;
    if (!this.#leader && best[0]?.url === this.#options.url) {
      this.#leader = this.#options.url;
      this.#store({ ...this.state, term: this.state.term + 1 });
    }
    // The cluster's version rises only once every member runs the newer one.
    const [etcdMinor = ''] = live.map((status) => status.etcdMinor).sort();
    const allAnswer = live.length > this.#others().length;
    if (this.isLeader && allAnswer && etcdMinor > this.state.etcdMinor) {
      await this.propose({ type: 'raise-version', etcdMinor });
    }
  }

  /** Asks the other members now, and answers as soon as a majority has. */
  hasQuorum(): Promise<boolean> {
    if (!this.#leader) return Promise.resolve(false);
    return new Promise((resolve) => {
      let votes = 0;
      const countVote = (): void => {
        if (isMajority(++votes, this.state)) resolve(true);
      };
      countVote();
      const polls = this.#others().map(async (url) => {
        if (await this.#greet(url)) countVote();
      });
      void Promise.all(polls).then(() => resolve(false));
    });
  }

  async awaitLeader(): Promise<string> {
    const deadline = Date.now() + LEADER_WAIT_MS;
    while (!this.#leader) {
      if (Date.now() > deadline) throw new Error('etcdserver: request timed out');
      await sleep(25);
    }
    return this.#leader;
  }

  /** Returns the change's revision once a majority has stored it. */
  async propose(change: Change): Promise<number> {
    const leader = await this.awaitLeader();
    if (!this.isLeader) return (await this.#options.send(leader, { type: 'propose', change })).revision ?? 0;

    const before = this.state;
    const live = this.#live().map(({ url }) => url);
    this.#store(applyChange(before, change, live));
    const { revision } = this.state;
    // Changes made while one state is under way share the next.
    const replication = this.#replication.then(() => this.#replicate(revision, before, live));
    this.#replication = replication.catch(() => undefined);
    await replication;
    return revision;
  }

  async receive(message: Message): Promise<Reply> {
    if (message.type === 'propose') {
      if (!this.isLeader) throw new Error('etcdserver: leader changed');
      return { revision: await this.propose(message.change), status: this.#status() };
    }
    const sender = message.type === 'status' ? message.status : message.state;
    if (sender.clusterId !== this.state.clusterId) throw new Error('cluster ID mismatch');
    if (message.type === 'replicate') {
      if (sender.term < this.state.term) throw new Error('etcdserver: leader changed');
      this.#adopt(message.state);
      return { status: this.#status() };
    }
    if (!this.#others().includes(message.status.url) && comparePositions(sender, this.state) <= 0) {
      throw new Error('the member has been permanently removed from the cluster');
    }
    this.#peers.set(message.status.url, message.status);
    const isBehind = this.isLeader && comparePositions(sender, this.state) < 0;
    return { status: this.#status(), state: isBehind ? this.state : undefined };
  }

  async #replicate(revision: number, voters: State, live: readonly string[]): Promise<void> {
    if (this.#replicated >= revision) return;
    const { state } = this;
    const followers = live.filter((url) => url !== this.#options.url);
    const stored = await Promise.all(followers.map((url) => this.#tell(url, { type: 'replicate', state })));
    if (!isMajority(stored.filter(Boolean).length + 1, voters))
      throw new Error('etcdserver: request timed out');
    this.#replicated = state.revision;
  }

  #greet(url: string): Promise<boolean> {
    return this.#tell(url, { type: 'status', status: this.#status() });
  }

  async #tell(url: string, message: Message): Promise<boolean> {
    const reply = await this.#options.send(url, message).catch(() => undefined);
    if (reply) this.#peers.set(url, reply.status);
    else this.#peers.delete(url);
    if (reply?.state) this.#adopt(reply.state);
    return reply !== undefined;
  }

  #adopt(state: State): void {
    if (comparePositions(state, this.state) <= 0) return;
    if (this.isLeader) this.#leader = undefined;
    this.#store(state);
  }

  #store(state: State): void {
    this.#options.save(state);
    this.state = state;
    if (!this.#isMember()) this.#leader = undefined;
    this.emit('change');
  }

  #status(): Status {
    const { url, etcdMinor } = this.#options;
    const { clusterId, term, revision } = this.state;
    return { url, etcdMinor, clusterId, term, revision, isLeader: this.isLeader };
  }

  #isMember(): boolean {
    return Object.values(this.state.members).includes(this.#options.url);
  }

  #others(): string[] {
    return Object.values(this.state.members).filter((url) => url !== this.#options.url);
  }

  /** The members that answer, this one included, the oldest first. */
  #live(): Status[] {
    return Object.values(this.state.members).flatMap((url) =>
      url === this.#options.url ? this.#status() : (this.#peers.get(url) ?? []),
    );
  }
}
