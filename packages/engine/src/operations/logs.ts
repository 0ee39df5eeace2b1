import type { Cluster } from '@k0sway/config';
import { hostNamed } from '../host/select.js';
import { type Log, readLog } from '../report/log.js';
import { type EngineOptions, withSession } from '../session.js';

export interface LogOptions extends EngineOptions {
  /** A name, or an address with or without its port. */
  host: string;
  /** How many of the last lines. Defaults to 200. */
  lines?: number;
  /** Goes on with new lines until the signal is aborted, for a day at most. They reach `onLine` alone. */
  follow?: boolean;
  onLine?: (line: string) => void;
}

/** Read-only. The log of k0s on one host, without the file's secrets or anything shaped like a credential. */
export function logs(cluster: Cluster, options: LogOptions): Promise<Log> {
  return withSession(cluster, options, (session) =>
    readLog(session, hostNamed(cluster.hosts, options.host), {
      ...options,
      onLine: session.listeners.guard('onLine', options.onLine),
    }),
  );
}
