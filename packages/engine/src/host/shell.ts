import { randomUUID } from 'node:crypto';
import { PassThrough, Writable } from 'node:stream';
import type { Host } from '@k0sway/config';
import { isK0swayError, K0swayError } from '@k0sway/secrets';
import type { Command, CommandResult, Transport } from '@k0sway/transport';
import type { EngineEvent } from '../events.js';
import { scriptText } from './scripts.js';
import { linesOf, parseSections, type Sections } from './sections.js';
import { toShell, type Variables } from './variables.js';

export type RunOptions = Partial<Pick<Command, 'stdin' | 'stdout' | 'privileged' | 'timeoutMs' | 'signal'>>;

export interface Output extends CommandResult {
  sections: Sections;
}

/** A script that goes on running until it is released. */
export interface Held {
  firstLine: string;
  /** Tells the script that we are still here. */
  beat(): void;
  release(): Promise<void>;
  ended: Promise<void>;
}

const DEFAULT_TIMEOUT_MS = 120_000;
export const DAY_MS = 86_400_000;

/** Runs the engine's scripts on one host. Every error that it throws names the host. */
export class Shell {
  constructor(
    readonly host: Host,
    private readonly transport: Transport,
    private readonly emit: (event: EngineEvent) => void,
  ) {}

  /** Resolves whatever the exit code is. */
  async attempt(script: string, variables: Variables, options: RunOptions = {}): Promise<Output> {
    const boundary = randomUUID();
    const result = await this.execute(script.replace(/\+.*/, ''), {
      ...options,
      script: scriptText(script),
      variables: toShell({ ...variables, BOUNDARY: boundary }),
    });
    return { ...result, sections: parseSections(result.stdout, boundary) };
  }

  /** Runs any shell text. `label` names it in the log. */
  async execute(
    label: string,
    command: RunOptions & Pick<Command, 'script' | 'variables'>,
  ): Promise<CommandResult> {
    const startedAt = performance.now();
    const { name: host } = this.host;
    try {
      const result = await this.transport.run({
        ...command,
        timeoutMs: command.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      });
      const took = Math.round(performance.now() - startedAt);
      this.emit({ type: 'debug', host, message: `${label}: exit ${result.exitCode} after ${took} ms` });
      return result;
    } catch (error) {
      if (!isK0swayError(error) || error.host === host) throw error;
      throw new K0swayError(error.code, `${host}: ${error.message.replace(`${host}: `, '')}`, {
        kind: error.kind,
        hint: error.hint,
        host,
      });
    }
  }

  async run(script: string, variables: Variables, options?: RunOptions): Promise<Output> {
    const output = await this.attempt(script, variables, options);
    if (output.exitCode !== 0) throw this.failure(output);
    return output;
  }

  /** Resolves at the script's first line of output. */
  async hold(script: string, variables: Variables, options: RunOptions = {}): Promise<Held> {
    const stdin = new PassThrough();
    let announce: (line: string) => void;
    const announced = new Promise<string>((resolve) => (announce = resolve));
    const stdout = lineSink((line) => announce(line));
    const running = this.run(script, variables, { timeoutMs: DAY_MS, ...options, stdin, stdout });
    const firstLine = await Promise.race([announced, running.then(() => '')]);
    const ended = running.then(ignore, ignore);
    const beat = (): void => void (stdin.writable && stdin.write('\n'));
    return { firstLine, ended, beat, release: () => (stdin.end(), ended) };
  }

  resolvedAddress(): Promise<string> | undefined {
    return this.transport.address?.();
  }

  failure({ exitCode, stderr }: CommandResult): K0swayError {
    const cause = linesOf(stderr).slice(-12).join('\n') || `a command ended with status ${exitCode}`;
    return new K0swayError('command-failed', `${this.host.name}: ${cause}`, {
      host: this.host.name,
      hint: 'Remove the cause and run the command again: it carries on from where the hosts stand.',
    });
  }
}

function ignore(): void {}

export function lineSink(onLine: (line: string) => void): Writable {
  const decoder = new TextDecoder();
  let rest = '';
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n');
      rest = lines.pop() ?? '';
      lines.forEach(onLine);
      done();
    },
  });
}
