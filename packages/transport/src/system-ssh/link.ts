import { connectionLost } from '../errors.js';
import type { Link, Shell } from '../shell/link.js';
import type { Context } from '../ssh/context.js';
import { pinOf } from '../ssh/host-key.js';
import { withEachKeyType } from '../ssh/key-types.js';
import type { Route } from '../ssh/router.js';
import { startSsh } from './client.js';
import { type Invocation, prepareInvocation } from './invocation.js';
import { isListening, startMaster, stopMaster } from './master.js';
import { commandFailure, reportRecordedKey } from './messages.js';

const SSH_FAILED = 255;

/** Runs commands with the ssh program, over a master connection unless multiplexing is off. */
export class SystemSshLink implements Link {
  readonly #route: Route;
  readonly #bastion: SystemSshLink | undefined;
  readonly #context: Context;
  readonly #ownSocket: string;
  readonly #closed = new AbortController();
  #socket: string | undefined;
  #invocation: Promise<Invocation> | undefined;
  #connecting: Promise<void> | undefined;

  constructor(route: Route, bastion: SystemSshLink | undefined, context: Context) {
    this.#route = route;
    this.#bastion = bastion;
    this.#context = context;
    this.#ownSocket = context.scratch.newPath();
  }

  connect(): Promise<void> {
    return (this.#connecting ??= this.#connect().finally(() => (this.#connecting = undefined)));
  }

  async start(commandLine: string, { terminal }: { terminal: boolean }): Promise<Shell> {
    const { target } = this.#route;
    const socket = this.#socket;
    const invocation = await this.#prepare();
    const leave = socket ? undefined : await this.#context.endpoint(target).enter();
    const flags = [terminal ? '-tt' : '-T'];
    const ssh = await startSsh(invocation, { flags, options: { ControlMaster: 'no' }, socket, commandLine });
    let answered = false;
    void ssh.exited.then(leave);
    ssh.stdout.once('data', () => {
      answered = true;
      leave?.();
      if (!socket) reportRecordedKey(target, ssh.said(), this.#context);
    });
    const failure = async (): Promise<Error | undefined> =>
      (await ssh.exited) === SSH_FAILED ? commandFailure(target, ssh, answered) : undefined;
    return { ...ssh, failure };
  }

  async close(): Promise<void> {
    this.#closed.abort(connectionLost(this.#route.target.label, 'the transport was closed'));
    await stopMaster(this.#ownSocket, this.#context.env);
  }

  async #connect(): Promise<void> {
    const { target } = this.#route;
    const { connection, scan, settings } = target;
    if (this.#socket && (await isListening(this.#socket))) return;
    await this.#bastion?.connect();
    const invocation = await this.#prepare();
    if (!scan && connection.type === 'openssh' && !connection.multiplex) return;

    // A master that the user keeps open, as for a second factor, is used and left alone.
    const borrowed = scan || pinOf(target) ? undefined : settings.first('controlpath')?.[1];
    if (borrowed && (await isListening(borrowed))) {
      this.#socket = borrowed;
      return;
    }
    const master = { target, invocation, socket: this.#ownSocket, closed: this.#closed.signal };
    await withEachKeyType(target, (algorithms) => startMaster({ ...master, algorithms }, this.#context));
    this.#socket = this.#ownSocket;
  }

  #prepare(): Promise<Invocation> {
    this.#closed.signal.throwIfAborted();
    const bastionSocket = this.#bastion && this.#bastion.#socket;
    return (this.#invocation ??= prepareInvocation(this.#route, bastionSocket, this.#context));
  }
}
