import type { Sensitive } from '@k0sway/secrets';
import { connectionLost, transportError } from '../errors.js';
import { Deadline, orAbort } from '../support/abort.js';
import { retryEarlyCloses } from '../support/retry.js';
import type { Command, CommandResult, Transport } from '../transport.js';
import { exchange, type Refusal } from './exchange.js';
import type { Link } from './link.js';
import { buildRequest, type Request, SHELL } from './request.js';
import { watchStreams } from './streams.js';
import { TERMINAL_COMMAND_LINE, throughTerminal } from './terminal.js';

const NEEDS_TERMINAL = /must have a tty/;
const WRONG_PASSWORD = /incorrect password|try again/;

interface Host {
  label: string;
  sudoPassword?: Sensitive | undefined;
  canAllocateTerminal: boolean;
  address?: () => Promise<string>;
  openLink(): Promise<Link>;
  debug(message: string): void;
}

/** Runs commands in the same way over any link. */
export class ShellTransport implements Transport {
  readonly address?: () => Promise<string>;
  readonly #host: Host;
  readonly #running = new Set<Deadline>();
  #link: Promise<Link> | undefined;
  #sudoNeedsTerminal = false;
  /** Kept, since further tries would lock the account. */
  #wrongPassword: Error | undefined;
  #closed = false;

  constructor(host: Host) {
    this.#host = host;
    this.address = host.address;
  }

  async run(command: Command): Promise<CommandResult> {
    const deadline = new Deadline();
    const signal = AbortSignal.any([deadline.signal, ...(command.signal ? [command.signal] : [])]);
    const releaseStreams = watchStreams(command, (error) => deadline.abort(error));
    const began = performance.now();
    this.#running.add(deadline);
    try {
      signal.throwIfAborted();
      if (this.#closed) throw this.#closedError();
      const request = buildRequest(command, this.#host.sudoPassword);
      const attempt = (): Promise<CommandResult> => this.#attempt(command, request, deadline, signal);
      const result = await retryEarlyCloses(attempt, signal);
      this.#host.debug(`exit ${result.exitCode} after ${Math.round(performance.now() - began)} ms`);
      return result;
    } finally {
      this.#running.delete(deadline);
      deadline.abort();
      releaseStreams();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const deadline of this.#running) deadline.abort(this.#closedError());
    const link = await this.#link?.catch(() => undefined);
    await link?.close();
  }

  async #attempt(
    command: Command,
    request: Request,
    deadline: Deadline,
    signal: AbortSignal,
  ): Promise<CommandResult> {
    const { label, canAllocateTerminal } = this.#host;
    deadline.clear();
    const link = await (this.#link ??= this.#host.openLink());
    signal.throwIfAborted();
    await link.connect();
    signal.throwIfAborted();
    deadline.set(command.timeoutMs, () =>
      transportError(
        'command-timeout',
        `A command on ${label} did not finish in ${command.timeoutMs / 1000} s`,
      ),
    );

    const privileged = command.privileged ?? true;
    if (privileged && this.#wrongPassword) throw this.#wrongPassword;
    const terminal = privileged && this.#sudoNeedsTerminal;
    const outcome = await this.#send(link, command, request, terminal, signal);
    if (!('refusal' in outcome)) return outcome;
    if (!terminal && privileged && canAllocateTerminal && NEEDS_TERMINAL.test(outcome.refusal)) {
      this.#host.debug('sudo requires a terminal');
      this.#sudoNeedsTerminal = true;
      return this.#attempt(command, request, deadline, signal);
    }
    throw this.#refusalError(outcome, privileged);
  }

  #refusalError({ refusal }: Refusal, privileged: boolean): Error {
    const { label } = this.#host;
    if (!privileged) return transportError('login-failed', `Cannot run a script on ${label}: ${refusal}`);
    const message = `Cannot run as root on ${label}: ${refusal}`;
    if (!WRONG_PASSWORD.test(refusal)) return transportError('no-privilege', message);
    this.#wrongPassword = transportError('no-privilege', message, { hint: "Check the host's sudoPassword." });
    return this.#wrongPassword;
  }

  async #send(
    link: Link,
    command: Command,
    request: Request,
    terminal: boolean,
    caller: AbortSignal,
  ): Promise<CommandResult | Refusal> {
    const { label } = this.#host;
    const raw = await link.start(terminal ? TERMINAL_COMMAND_LINE : `exec ${SHELL}`, {
      terminal,
      signal: caller,
    });
    const signal = AbortSignal.any([caller, ...(raw.lost ? [raw.lost] : [])]);
    try {
      signal.throwIfAborted();
      const shell = terminal ? await orAbort(throughTerminal(raw, label), signal) : raw;
      return await orAbort(exchange({ shell, request, command, label, signal }), signal);
    } finally {
      raw.stop();
    }
  }

  #closedError(): Error {
    return connectionLost(this.#host.label, 'the transport was closed');
  }
}
