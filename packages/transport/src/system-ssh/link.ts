import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import { finished } from 'node:stream/promises';
import { connectionLost, transportError } from '../errors.js';
import { LOGGED_IN } from '../shell/bootstrap.js';
import type { Link, Shell } from '../shell/link.js';
import type { Context } from '../ssh/context.js';
import { pinOf, withEachKeyType } from '../ssh/host-key.js';
import type { Route } from '../ssh/router.js';
import { pathWord } from '../ssh/settings.js';
import { aliasOf, AUTHENTICATION_SECONDS, type Target } from '../ssh/target.js';
import { Deadline, orAbort } from '../support/abort.js';
import { readIfPresent } from '../support/files.js';
import { overhear, type Program, startProgram } from '../support/program.js';
import { type Invocation, prepareInvocation } from './invocation.js';
import { commandFailure, loginFailure, reportRecordedKey } from './messages.js';

const SSH_FAILED = 255;
// Also how long an idle master outlives a killed process.
const MASTER_IDLE_SECONDS = 120;

/** Runs commands with the ssh program, over a master connection unless multiplexing is off. */
export class SystemSshLink implements Link {
  readonly #route: Route;
  readonly #target: Target;
  readonly #bastion: SystemSshLink | undefined;
  readonly #context: Context;
  readonly #ownSocket: string;
  readonly #closed = new AbortController();
  #socket: string | undefined;
  #invocation: Promise<Invocation> | undefined;
  #connecting: Promise<void> | undefined;

  constructor(route: Route, bastion: SystemSshLink | undefined, context: Context) {
    this.#route = route;
    this.#target = route.target;
    this.#bastion = bastion;
    this.#context = context;
    this.#ownSocket = context.scratch.newPath();
  }

  connect(): Promise<void> {
    return (this.#connecting ??= this.#connect().finally(() => (this.#connecting = undefined)));
  }

  async start(commandLine: string, { terminal }: { terminal: boolean }): Promise<Shell> {
    const leave = this.#socket ? undefined : await this.#context.endpoint(this.#target).enter();
    const control = [
      '-o',
      'ControlMaster=no',
      '-o',
      `ControlPath=${this.#socket ? pathWord(this.#socket) : 'none'}`,
    ];
    const ssh = await this.#ssh([...control, terminal ? '-tt' : '-T'], commandLine);
    const said = overhear(ssh.stderr);
    let answered = false;
    ssh.stdout.once('data', () => (answered = true));
    void Promise.race([once(ssh.stdout, 'data'), ssh.exited])
      .finally(leave)
      .then(() => reportRecordedKey(this.#target, said().split(LOGGED_IN)[0] ?? '', this.#context))
      .catch(() => undefined);
    const failure = async (): Promise<Error | undefined> =>
      (await ssh.exited) === SSH_FAILED
        ? commandFailure(
            this.#target,
            said(),
            await this.#proxySaid(),
            answered || said().includes(LOGGED_IN),
          )
        : undefined;
    return { ...ssh, failure };
  }

  async close(): Promise<void> {
    this.#closed.abort(connectionLost(this.#target.label, 'the transport was closed'));
    await this.#stopMaster();
  }

  async #stopMaster(): Promise<void> {
    if (!(await isListening(this.#ownSocket))) return;
    const args = ['-F', 'none', '-o', `ControlPath=${pathWord(this.#ownSocket)}`, '-O', 'exit', 'master'];
    await (
      await startProgram('ssh', args, this.#context.env)
    ).exited;
  }

  async #connect(): Promise<void> {
    const { connection, scan, settings } = this.#target;
    if (this.#socket && (await isListening(this.#socket))) return;
    await this.#bastion?.connect();
    if (!scan && connection.type === 'openssh' && !connection.multiplex) return;
    // A master that the user keeps open, as for a second factor, is used and left alone.
    const [, borrowed] = (!scan && !pinOf(this.#target) && settings.first('controlpath')) || [];
    if (borrowed && (await isListening(borrowed))) {
      this.#socket = borrowed;
      return;
    }
    await withEachKeyType(this.#target, (algorithms) => this.#startMaster(algorithms));
    this.#socket = this.#ownSocket;
  }

  async #startMaster(algorithms: string[] | undefined): Promise<void> {
    const { label, connectTimeoutSeconds } = this.#target;
    const places = [
      await this.#context.endpoint(this.#target).enter(),
      await this.#context.handshakes.enter(),
    ];
    const deadline = new Deadline();
    let ssh: Program | undefined;
    try {
      this.#closed.signal.throwIfAborted();
      rmSync(this.#ownSocket, { force: true });
      const options = [
        'ControlMaster=yes',
        `ControlPath=${pathWord(this.#ownSocket)}`,
        `ControlPersist=${MASTER_IDLE_SECONDS}`,
      ];
      if (algorithms) options.push(`HostKeyAlgorithms=${algorithms.join(',')}`);
      ssh = await this.#ssh(['-f', '-N', ...options.flatMap((option) => ['-o', option])]);
      const said = overhear(ssh.stderr);
      const limit = connectTimeoutSeconds + AUTHENTICATION_SECONDS;
      deadline.set(limit * 1000, () =>
        transportError('unreachable', `The login to ${label} did not finish in ${limit} s`),
      );
      const signal = AbortSignal.any([deadline.signal, this.#closed.signal]);
      const failed = (await orAbort(ssh.exited, signal)) !== 0;
      if (failed) await orAbort(finished(ssh.stderr), signal);
      if (!this.#target.scan) await this.#checkRecorded(said());
      if (failed) throw loginFailure(this.#target, said(), await this.#proxySaid());
      this.#context.debug(label, `logged in as ${this.#target.user}`);
    } finally {
      deadline.clear();
      ssh?.stop();
      for (const leave of places) leave();
    }
  }

  /** A master whose key went unrecorded must not stay. */
  async #checkRecorded(said: string): Promise<void> {
    try {
      reportRecordedKey(this.#target, said, this.#context);
    } catch (error) {
      await this.#stopMaster();
      throw error;
    }
  }

  async #proxySaid(): Promise<string> {
    const invocation = await this.#invocation;
    return (invocation && readIfPresent(invocation.proxyLog)) ?? '';
  }

  async #ssh(flags: string[], ...commandLine: string[]): Promise<Program> {
    const bastionSocket = this.#bastion && this.#bastion.#socket;
    const { args, env } = await (this.#invocation ??= prepareInvocation(
      this.#route,
      bastionSocket,
      this.#context,
    ));
    return startProgram(
      'ssh',
      [...flags, ...args, '--', aliasOf(this.#target.connection), ...commandLine],
      env,
    );
  }
}

function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
