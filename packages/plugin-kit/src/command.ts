import { type ErrorKind, isK0swayError, K0swayError, messageOf } from '@k0sway/secrets';
import { Command, type Interfaces } from '@oclif/core';
import { format } from 'node:util';
import { badUsage } from './bad-usage.js';
import { captureConsole } from './console.js';
import { asK0swayError, EXIT_CODES, reportFailure, usageError } from './failure.js';
import { globalFlags } from './flags.js';
import { prompt } from './input.js';
import { listenForInterrupts, watchOutput } from './interruption.js';
import { Output } from './output.js';

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const SIGPIPE_EXIT_CODE = 141;

export type FlagsOf<T extends typeof Command> = Interfaces.InferredFlags<
  typeof globalFlags & T['baseFlags'] & T['flags']
>;

/**
 * The base of every command: `class Get extends K0swayCommand<typeof Get>`.
 * `run` finds `flags` and `args` parsed, prints through `output`, and returns the `--json` document.
 */
export abstract class K0swayCommand<T extends typeof Command = typeof Command> extends Command {
  static override enableJsonFlag = true;
  static override baseFlags = globalFlags;

  protected flags!: FlagsOf<T>;
  protected args!: Interfaces.InferredArgs<T['args']>;
  /** Every argument that is not a flag, for a command with `strict = false`. */
  protected operands: string[] = [];
  protected readonly output = new Output(process, this.jsonEnabled());
  readonly #controller = new AbortController();
  /** Aborted by Ctrl-C, a hang-up, output that cannot be written, and `--timeout`. */
  protected readonly signal: AbortSignal = this.#controller.signal;
  #stopListening: (() => void) | undefined;
  #releaseConsole: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  abstract override run(): Promise<object>;

  protected override async init(): Promise<void> {
    await super.init();
    const { flags, args, argv, raw } = await this.parse(this.ctor).catch(async (error: unknown) => {
      this.parsed = true;
      throw await badUsage(
        error,
        Object.keys({ ...this.ctor.baseFlags, ...this.ctor.flags }),
        this.usageHint(),
      );
    });
    // Taken for an absent one, `--pool "$UNSET"` would mean every host.
    const empty = raw.find((token) => token.type === 'flag' && token.input.trim() === '');
    if (empty?.type === 'flag')
      throw usageError(`--${empty.flag} is empty.`, 'Give it a value, or leave it out.');
    Object.assign(this, { flags, args, operands: argv });
    this.output.isDebug = Boolean(this.flags.debug);
    this.#stopListening = listenForInterrupts(this.#controller, this.output);
    watchOutput(this.#controller, this.output);
    this.#releaseConsole = captureConsole(this.output);
    this.#limitTime(this.timeLimitMs());
  }

  /** A command that gives `--timeout` a meaning of its own returns `undefined`. */
  protected timeLimitMs(): number | undefined {
    return this.flags.timeout;
  }

  /** What to say after a command line that does not parse. */
  protected usageHint(): string {
    return `See \`${this.config.bin} ${this.id?.replaceAll(':', ' ')} --help\`.`;
  }

  protected get canAsk(): boolean {
    const { stdin, stderr } = this.output.terminal;
    return Boolean(stdin.isTTY && stderr.isTTY);
  }

  /** Fail, yet keep the result, as when only some hosts answered. `run` returns what this does. */
  protected failInPart<Result extends object>(
    result: Result,
    code: string,
    message: string,
    kind: ErrorKind = 'failed',
  ): Result {
    process.exitCode = EXIT_CODES[kind];
    if (!this.output.isJson) reportFailure(this.output, new K0swayError(code, message));
    return { ...result, error: { code, message } };
  }

  /** For a command that only streams: it ends as SIGPIPE would end it, once `head` or the like has had enough. */
  protected exitWhenUnread(): void {
    this.output.terminal.stdout.once('error', () => process.exit(SIGPIPE_EXIT_CODE));
  }

  /** Exit with 3 after printing the result. */
  protected answerNo(): void {
    process.exitCode = EXIT_CODES.no;
  }

  /**
   * Returns if the user agrees or gave `--yes`, and throws a refusal if not. With `typed`, only that text agrees.
   * With no terminal to ask on, only what is `destructive` is refused.
   */
  protected async confirm(
    question: string,
    { destructive = false, typed }: { destructive?: boolean; typed?: string } = {},
  ): Promise<void> {
    if (this.flags.yes) return;
    if (this.canAsk) {
      const choices = typed === undefined ? '[y/N]' : 'Type its name to go ahead:';
      const answer = (await prompt(this.output, `${question} ${choices}`, this.signal)).trim();
      if (typed === undefined ? /^y(es)?$/i.test(answer) : answer === typed.trim()) return;
      throw new K0swayError('declined', 'Stopped, as you asked.', { kind: 'refused' });
    }
    if (!destructive) return;
    throw new K0swayError('confirmation-required', `There is no terminal on which to ask: ${question}`, {
      kind: 'refused',
      hint: 'Pass --yes to go ahead.',
    });
  }

  override log(message = '', ...values: unknown[]): void {
    this.output.print(format(message, ...values));
  }

  override logToStderr(message = '', ...values: unknown[]): void {
    this.output.note(format(message, ...values));
  }

  override warn(input: Error | string): Error | string {
    this.output.warn(messageOf(input));
    return input;
  }

  override logJson(document: unknown): void {
    this.output.json(document);
  }

  protected override catch(error: unknown): Promise<void> {
    process.exitCode = reportFailure(this.output, this.#explain(error));
    return Promise.resolve();
  }

  protected override finally(): Promise<void> {
    clearTimeout(this.#timer);
    this.#stopListening?.();
    this.#releaseConsole?.();
    return Promise.resolve();
  }

  #limitTime(ms: number | undefined): void {
    if (!ms || ms > LONGEST_TIMER_MS) return;
    const hint = 'Allow more time with --timeout.';
    const expired = new K0swayError('timeout', `Timed out after ${ms / 1000}s.`, { hint });
    this.#timer = setTimeout(() => this.#controller.abort(expired), ms);
  }

  /** After an abort, its reason decides the exit code, and the library's error says where things stand. */
  #explain(error: unknown): K0swayError {
    const reason: unknown = this.signal.reason;
    if (!isK0swayError(reason)) return asK0swayError(error);
    if (!isK0swayError(error) || error === reason) return reason;
    const { hint = reason.hint, host, details } = error;
    const message =
      reason.kind === error.kind && reason.code === error.code
        ? error.message
        : `${reason.message} ${error.message}`;
    return new K0swayError(reason.code, message, { kind: reason.kind, hint, host, details, cause: error });
  }
}
