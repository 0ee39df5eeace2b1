import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import { finished } from 'node:stream/promises';
import { transportError } from '../errors.js';
import type { Context } from '../ssh/context.js';
import { pathWord } from '../ssh/settings.js';
import { AUTHENTICATION_SECONDS, type Target } from '../ssh/target.js';
import { Deadline, orAbort } from '../support/abort.js';
import { startProgram } from '../support/program.js';
import { type SshProgram, startSsh } from './client.js';
import type { Invocation } from './invocation.js';
import { loginFailure, reportRecordedKey } from './messages.js';

// Also how long an idle master outlives a killed process.
const IDLE_SECONDS = 120;
const STOP_MS = 2000;

interface Master {
  target: Target;
  invocation: Invocation;
  socket: string;
  algorithms: string[] | undefined;
  closed: AbortSignal;
}

/** Logs in, and leaves ssh in the background, listening on the socket. */
export async function startMaster(
  { target, invocation, socket, algorithms, closed }: Master,
  context: Context,
): Promise<void> {
  const places = [await context.endpoint(target).enter(), await context.handshakes.enter()];
  const limit = target.connectTimeoutSeconds + AUTHENTICATION_SECONDS;
  const deadline = new Deadline();
  deadline.set(limit * 1000, () =>
    transportError('unreachable', `The login to ${target.label} did not finish in ${limit} s`),
  );
  const signal = AbortSignal.any([deadline.signal, closed]);
  let ssh: SshProgram | undefined;
  try {
    signal.throwIfAborted();
    rmSync(socket, { force: true });
    const options = {
      ControlMaster: 'yes',
      ControlPersist: String(IDLE_SECONDS),
      ...(algorithms && { HostKeyAlgorithms: algorithms.join(',') }),
    };
    ssh = await startSsh(invocation, { flags: ['-f', '-N'], options, socket });
    const failed = (await orAbort(ssh.exited, signal)) !== 0;
    if (failed) await orAbort(finished(ssh.stderr), signal);
    if (!target.scan) reportRecordedKey(target, ssh.said(), context);
    if (failed) throw loginFailure(target, ssh);
    context.debug(target.label, `logged in as ${target.user}`);
  } finally {
    deadline.clear();
    ssh?.stop();
    for (const leave of places) leave();
  }
}

export async function stopMaster(socket: string, env: NodeJS.ProcessEnv): Promise<void> {
  if (!(await isListening(socket))) return;
  const args = ['-F', 'none', '-o', `ControlPath=${pathWord(socket)}`, '-O', 'exit', 'master'];
  const ssh = await startProgram('ssh', args, env);
  // A master that has hung never answers, and must not hold up the end of the run.
  await orAbort(ssh.exited, AbortSignal.timeout(STOP_MS)).catch(() => undefined);
  ssh.stop();
}

export async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
