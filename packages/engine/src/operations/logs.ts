import { PassThrough } from 'node:stream';
import type { Cluster, Host } from '@k0sway/config';
import { printable } from '@k0sway/secrets';
import { usageError } from '../errors.js';
import { hostNamed } from '../host/select.js';
import { DAY_MS, lineSink } from '../host/shell.js';
import { lineScrubber } from '../host/scrub.js';
import { type EngineOptions, type Session, withSession } from '../session.js';

export interface LogOptions extends EngineOptions {
  /** A name, or an address with or without its port. */
  host: string;
  /** How many of the last lines. Defaults to 200. */
  lines?: number;
  /** Goes on with new lines until the signal is aborted, for a day at most. They reach `onLine` alone. */
  follow?: boolean;
  onLine?: (line: string) => void;
}

export interface Log {
  host: string;
  lines: string[];
}

/** Read-only. The log of k0s on one host, without the file's secrets or anything shaped like a credential. */
export function logs(cluster: Cluster, options: LogOptions): Promise<Log> {
  return withSession(cluster, options, (session) =>
    readLog(session, hostNamed(cluster.hosts, options.host), options),
  );
}

export async function readLog(
  session: Session,
  host: Host,
  { lines: count = 200, follow = false, onLine }: Omit<LogOptions, 'host'>,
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
  try {
    await session
      .shell(host)
      .run(
        'log',
        { LINES_WANTED: count, FOLLOW: follow },
        { stdout, signal, ...(follow && { stdin: new PassThrough(), timeoutMs: DAY_MS }) },
      );
  } catch (error) {
    if (!follow || !signal.aborted) throw error;
  }
  return { host: host.name, lines };
}
