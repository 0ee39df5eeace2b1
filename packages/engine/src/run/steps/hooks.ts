import type { HookAction, Host } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import pMap from 'p-map';
import { DAY_MS } from '../../host/shell.js';
import type { Session } from '../../session.js';
import { exportsOf } from '../deliver.js';

type Moment = 'before' | 'after';

/** In order, as the login user. The first that fails ends them. */
export async function runHooks(
  session: Session,
  host: Host,
  action: HookAction,
  moment: Moment,
): Promise<void> {
  const shell = session.shell(host);
  for (const [index, command] of (host.hooks[action]?.[moment] ?? []).entries()) {
    const variables = { COMMAND: command, EXPORTS: exportsOf({ host }) };
    const output = await shell.attempt('hook', variables, {
      privileged: false,
      signal: session.signal,
      timeoutMs: DAY_MS,
    });
    if (output.exitCode === 0) continue;
    throw new K0swayError(
      'hook-failed',
      `${shell.failure(output).message} (in hook ${index + 1} of ${action}.${moment})`,
      {
        host: host.name,
        hint: 'Correct the hook and run the command again.',
      },
    );
  }
}

export async function runHooksOn(
  session: Session,
  hosts: readonly Host[],
  action: HookAction,
  moment: Moment,
): Promise<void> {
  await pMap(hosts, (host) => runHooks(session, host, action, moment), {
    concurrency: session.cluster.options.concurrency.limit || Infinity,
  });
}
