import { PassThrough } from 'node:stream';
import type { Host } from '@k0sway/config';
import { printable } from '@k0sway/secrets';
import { usageError } from '../errors.js';
import { lineScrubber } from '../host/scrub.js';
import { DAY_MS, lineSink } from '../host/shell.js';
import type { Session } from '../session.js';

export interface Log {
  host: string;
  lines: string[];
}

interface LogRequest {
  lines?: number;
  follow?: boolean;
  onLine?: (line: string) => void;
}

export async function readLog(
  session: Session,
  host: Host,
  { lines: count = 200, follow = false, onLine }: LogRequest,
): Promise<Log> {
  if (!Number.isSafeInteger(count) || count < 0) throw usageError('The number of lines must be 0 or more.');
  const { redactor, signal } = session;
  const lines: string[] = [];
  const scrub = lineScrubber(redactor);
  const stdout = lineSink((text) => {
    const line = printable(scrub(text));
    if (!follow) lines.push(line);
    onLine?.(line);
  });
  // The script follows for as long as its input stays open.
  const options = follow
    ? { stdout, signal, stdin: new PassThrough(), timeoutMs: DAY_MS }
    : { stdout, signal };
  try {
    await session.shell(host).run('log', { LINES_WANTED: count, FOLLOW: follow }, options);
  } catch (error) {
    if (!follow || !signal.aborted) throw error;
  }
  return { host: host.name, lines };
}
