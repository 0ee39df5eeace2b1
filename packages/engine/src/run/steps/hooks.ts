import type { HookAction, Host } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import pMap from 'p-map';
import { DAY_MS } from '../../host/shell.js';
import type { Session } from '../../session.js';
import { exportsOf } from '../deliver.js';

type Moment = 'before' | 'after';

/** In order, as the login user unless `privileged`. The first that fails ends them. */
export async function runCommands(
  session: Session,
  host: Host,
  commands: readonly string[] | undefined,
  { code, name, privileged = false }: { code: string; name: string; privileged?: boolean },
): Promise<void> {
  const shell = session.shell(host);
  for (const [index, command] of (commands ?? []).entries()) {
    const variables = { COMMAND: command, EXPORTS: [`K0SWAY_HOST=${host.name}`, ...exportsOf({ host })] };
    const output = await shell.attempt('hook', variables, {
      privileged,
      signal: session.signal,
      timeoutMs: DAY_MS,
    });
    if (output.exitCode === 0) continue;
    throw new K0swayError(code, `${shell.failure(output).message} (in command ${index + 1} of ${name})`, {
      host: host.name,
      hint: 'Correct it and run the command again.',
    });
  }
}

export async function runHooks(
  session: Session,
  host: Host,
  action: HookAction,
  moment: Moment,
): Promise<void> {
  const failure = { code: 'hook-failed', name: `the hook ${action}.${moment}` };
  await runCommands(session, host, host.hooks[action]?.[moment], failure);
  await runCommands(session, host, host.rootHooks?.[action]?.[moment], { ...failure, privileged: true });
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
