import type { Readable, Writable } from 'node:stream';

/** A command line that runs on the host. */
export interface Shell {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Aborts when the connection drops. */
  lost?: AbortSignal;
  /** After the streams ended too soon: the link's own reason, if it has one. */
  failure?(): Promise<Error | undefined>;
  stop(): void;
}

/** What differs between node-ssh, system ssh and this machine. */
export interface Link {
  /** Logs in, unless logged in. */
  connect(): Promise<void>;
  start(commandLine: string, options: { terminal: boolean; signal: AbortSignal }): Promise<Shell>;
  close(): Promise<void>;
}
