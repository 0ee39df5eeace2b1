import { once } from 'node:events';
import type { Output, Terminal } from './output.js';

export function canAsk({ stdin, stderr }: Terminal): boolean {
  return Boolean(stdin.isTTY && stderr.isTTY);
}

/** Anything but `y` or `yes` is a no, the end of input included. */
export async function ask(output: Output, question: string, signal: AbortSignal): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  output.beforeWrite?.();
  output.terminal.stderr.write(`${output.clean(question)} [y/N] `);
  // Not in raw mode, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: output.terminal.stdin, terminal: false });
  try {
    const [answer = ''] = (await Promise.race([
      once(lines, 'line', { signal }),
      once(lines, 'close'),
    ])) as string[];
    return /^y(es)?$/i.test(answer.trim());
  } finally {
    lines.close();
  }
}
