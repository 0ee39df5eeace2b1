import type { Readable, Writable } from 'node:stream';
import type { Cluster } from '@k0sway/config';
import type { CommandResult } from '@k0sway/transport';
import type { Selection } from '../host/select.js';
import { DAY_MS } from '../host/shell.js';
import { gatewayVariables } from '../kube/api.js';
import { healthyController } from '../kube/controller.js';
import { forRemoteKubectl } from '../kube/kubectl-arguments.js';
import { type EngineOptions, withSession } from '../session.js';

export interface KubectlOptions extends EngineOptions, Selection {
  /** The files of `-f` are read on this machine. Other paths would be the controller's, and are refused. */
  args: readonly string[];
  /** Read only when the arguments ask for it, with `-f -` or `-i`. */
  stdin?: Readable;
  /** Receives the output byte for byte, in place of the result. */
  stdout?: Writable;
}

/** `stdout` is what was asked for, and is not redacted. */
export interface KubectlResult extends CommandResult {
  host: string;
}

/** Destructive, as far as the arguments are. Runs kubectl as the admin on a healthy controller, where the key stays. */
export function kubectl(cluster: Cluster, options: KubectlOptions): Promise<KubectlResult> {
  return withSession(cluster, options, async (session) => {
    const { args, stdin } = await forRemoteKubectl(options.args, options.stdin);
    const { host, facts } = await healthyController(session, options);
    const { exitCode, stdout, stderr } = await session
      .shell(host)
      .attempt(
        'user-kubectl',
        { ...gatewayVariables({ host, paths: facts.paths }), ARGUMENTS: args },
        { stdin, stdout: options.stdout, signal: session.signal, timeoutMs: DAY_MS },
      );
    return { host: host.name, exitCode, stdout, stderr: session.redactor.text(stderr) };
  });
}
