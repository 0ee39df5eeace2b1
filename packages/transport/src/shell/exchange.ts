import { Readable, type Writable } from 'node:stream';
import { isUint8Array } from 'node:util/types';
import { reveal } from '@k0sway/secrets';
import { connectionLost, excerpt, transportError } from '../errors.js';
import type { Command, CommandResult } from '../transport.js';
import type { Shell } from './link.js';
import { LOGGED_IN, type Request, TAG } from './request.js';
import { Scanner } from './scanner.js';

const MAX_CAPTURED_BYTES = 256 * 2 ** 20;

/** The script did not start, and this is what sudo or doas said. */
export interface Refusal {
  refusal: string;
}

interface Exchange {
  shell: Shell;
  request: Request;
  command: Command;
  label: string;
  signal: AbortSignal;
}

/** Sends one request to a loader and reads the answer. */
export async function exchange(job: Exchange): Promise<CommandResult | Refusal> {
  const { shell, request, command, label } = job;
  // A script may exit before it has read its input.
  shell.stdin.on('error', () => undefined);
  shell.stdin.write(request.text);
  const { stdin = '' } = command;
  if (!(stdin instanceof Readable)) shell.stdin.end(isUint8Array(stdin) ? stdin : reveal(stdin));

  const [{ noise, stdout }, errors] = await Promise.all([readOutput(job), capture(shell.stderr, label)]);
  // In order: the login's noise, LOGGED_IN, sudo's complaint, `started`, the script's text, `exited`, the code.
  const [beforeExit, code] = errors.split(request.exited);
  const [preamble = '', stderr] = (beforeExit ?? '').split(request.started);
  const [, complaint] = preamble.split(LOGGED_IN);
  const exitCode = Number.parseInt(code ?? '', 10);
  if (!Number.isNaN(exitCode)) {
    return stderr === undefined ? { refusal: excerpt(complaint ?? '') } : { exitCode, stdout, stderr };
  }

  const failure = await shell.failure?.();
  if (failure) throw failure;
  if (complaint !== undefined) throw connectionLost(label, 'the command ended without an exit code');
  // A forced command might echo the request, secrets included.
  const said = excerpt([noise, errors].map((text) => text.split(TAG)[0]).join('\n'));
  const message = `${label} accepted the login but runs no commands: ${said || 'no output'}`;
  throw transportError('login-failed', message, {
    hint: "Check the user's login shell, ForceCommand in sshd_config and command= in authorized_keys.",
  });
}

async function readOutput({
  shell,
  request,
  command,
  label,
  signal,
}: Exchange): Promise<{ noise: string; stdout: string }> {
  const output = new Scanner(shell.stdout);
  const noise = await output.skip(request.started);
  // A stream can be read only once, so it waits until there is no need to try again.
  if (output.found && command.stdin instanceof Readable) command.stdin.pipe(shell.stdin);
  if (!command.stdout) return { noise, stdout: await capture(output.rest(), label) };
  for await (const chunk of output.rest()) {
    signal.throwIfAborted();
    await write(command.stdout, chunk);
  }
  return { noise, stdout: '' };
}

function write(sink: Writable, chunk: Buffer): Promise<void> {
  return new Promise((resolve, reject) => sink.write(chunk, (error) => (error ? reject(error) : resolve())));
}

async function capture(source: AsyncIterable<Buffer>, label: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > MAX_CAPTURED_BYTES) {
      throw transportError('output-too-large', `A command on ${label} printed more than 256 MB`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
