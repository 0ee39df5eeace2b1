import { once } from 'node:events';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { messageOf } from '@k0sway/secrets';
import type { Client } from 'ssh2';
import { earlyClose, excerpt, transportError } from '../errors.js';
import type { Target } from '../ssh/target.js';
import { orAbort } from '../support/abort.js';
import { overhear, startShell } from '../support/program.js';

const ADMINISTRATIVELY_PROHIBITED = 1;

export interface Wire {
  stream: Duplex;
  /** What a ProxyCommand has printed. */
  complaint?(): string;
}

export async function dialDirect({ host, port, label }: Target, signal: AbortSignal): Promise<Wire> {
  const stream = connect({ host, port, noDelay: true });
  try {
    await orAbort(once(stream, 'connect'), signal);
    return { stream };
  } catch (error) {
    stream.destroy();
    signal.throwIfAborted();
    const cause = (error instanceof AggregateError ? error.errors[0] : error) as NodeJS.ErrnoException;
    if (cause.code === 'ECONNRESET') throw earlyClose(label);
    throw transportError('unreachable', `Cannot reach ${label}: ${messageOf(cause)}`, { cause });
  }
}

export async function dialThrough(
  bastion: Client,
  via: string,
  { host, port, label }: Target,
  signal: AbortSignal,
): Promise<Wire> {
  const opened = new Promise<Duplex>((resolve, reject) => {
    bastion.forwardOut('127.0.0.1', 0, host, port, (error, channel) => {
      if (error) reject(error);
      else if (signal.aborted) channel.destroy();
      else resolve(channel);
    });
  });
  try {
    return { stream: await orAbort(opened, signal) };
  } catch (cause) {
    signal.throwIfAborted();
    const prohibited = (cause as { reason?: number }).reason === ADMINISTRATIVELY_PROHIBITED;
    const why = prohibited ? 'it does not allow forwarding' : excerpt(messageOf(cause));
    throw transportError('unreachable', `Cannot reach ${label} through ${via}: ${why}`, {
      hint: prohibited
        ? 'Check AllowTcpForwarding and PermitOpen on the bastion, or use a ProxyCommand.'
        : undefined,
      cause,
    });
  }
}

export async function dialProgram(commandLine: string, env: NodeJS.ProcessEnv): Promise<Wire> {
  const program = await startShell(`exec ${commandLine}`, env);
  // Node takes a pair of its own streams too, which its types leave out.
  const stream = Duplex.from({ readable: program.stdout, writable: program.stdin } as unknown as Duplex);
  stream.once('close', () => program.stop());
  return { stream, complaint: overhear(program.stderr) };
}
