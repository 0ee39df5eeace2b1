import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { addAbortSignal } from 'node:stream';
import { usageError } from './failure.js';
import type { Output } from './output.js';

const LARGEST_INPUT_MIB = 4;

export async function readInput(stdin: NodeJS.ReadStream, signal: AbortSignal): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, stdin) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_INPUT_MIB * 2 ** 20)
      throw usageError(`Standard input is over ${LARGEST_INPUT_MIB} MiB.`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (!isUtf8(bytes)) throw usageError('Standard input is not UTF-8 text.');
  return bytes.toString();
}

/** Reads one line from the terminal. It is empty if the input ends first. */
export async function prompt(
  output: Output,
  question: string,
  signal: AbortSignal,
  { echo = true } = {},
): Promise<string> {
  const { createInterface } = await import('node:readline');
  // Raw mode with no output stream hides the typing, and turns Ctrl-C from a signal into an event.
  const lines = createInterface({ input: output.terminal.stdin, terminal: !echo });
  lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  output.beforeWrite?.();
  output.terminal.stderr.write(`${output.clean(question)} `);
  try {
    const [line = ''] = (await Promise.race([
      once(lines, 'line', { signal }),
      once(lines, 'close'),
    ])) as string[];
    return line;
  } finally {
    lines.close();
    if (!echo) output.note('');
  }
}
