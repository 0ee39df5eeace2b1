import type { Readable, Writable } from 'node:stream';
import type { MaybeSensitive } from '@k0sway/secrets';

export interface Command {
  /** POSIX shell text. It travels on standard input, never on a command line. */
  script: string;
  /** Set as unexported shell variables before the script runs. They travel as the script does. */
  variables?: Readonly<Record<string, MaybeSensitive>>;
  /** What the script reads on standard input, byte for byte. A stream may stay open; `run` destroys it at the end. */
  stdin?: MaybeSensitive | Uint8Array | Readable;
  /** Receives standard output byte for byte, in place of the result. It is not ended. */
  stdout?: Writable;
  /** Run as root (the default), or as the login user. */
  privileged?: boolean;
  /** Counts from the end of the login, which has its own limit. */
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** A way to run commands on one host. Uploads and downloads are commands with a stream. */
export interface Transport {
  /**
   * Resolves whatever the script's exit code is. Rejects when the outcome is unknown or the script could
   * not start. Connects on first use and again after a drop; a command is never sent twice.
   */
  run(command: Command): Promise<CommandResult>;
  /** The name or address that an alias in ssh_config stands for. It contacts nothing. */
  address?(): Promise<string>;
  close(): Promise<void>;
}

export type TransportErrorCode =
  | 'unreachable'
  | 'login-failed'
  | 'host-key-changed'
  | 'host-key-unknown'
  | 'host-key-revoked'
  | 'no-privilege'
  | 'connection-lost'
  | 'command-timeout'
  | 'output-too-large'
  | 'invalid-command'
  | 'invalid-connection';

export type TransportEvent =
  | { type: 'host-key-recorded'; address: string; fingerprint: string; file: string }
  | { type: 'debug'; message: string };
