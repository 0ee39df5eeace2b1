import { setTimeout as sleep } from 'node:timers/promises';
import { loadCluster } from '@k0sway/config';
import type { ApplyOptions, Step } from '@k0sway/engine';
import { type Connector, createConnector } from '@k0sway/transport';
import type { Operation } from './fault-operations.js';
import type { Testbed } from './testbed.js';

export const FAULTS = ['kill the CLI', 'cut the connection', 'fail the command', 'fill the disk'] as const;
export type Fault = (typeof FAULTS)[number];

async function call(bed: Testbed, operation: Operation, options: ApplyOptions) {
  const env = bed.environment;
  const { cluster } = await loadCluster({ paths: [await bed.save()], env });
  return operation.call(cluster, { env, ...options }, bed);
}

export async function stepsOf(bed: Testbed, operation: Operation): Promise<Step[]> {
  let steps: readonly Step[] = [];
  const confirm: ApplyOptions['confirm'] = async (plan) => ((steps = plan.steps), false);
  await call(bed, operation, { confirm }).catch((error) =>
    error.code === 'declined' ? undefined : Promise.reject(error),
  );
  // A roll ends with the same note on every host, and one stands for them all.
  const closing = steps.filter(({ action }) => action.kind === 'close-roll').slice(1);
  return steps.filter((step) => step.action.kind !== 'checkpoint' && !closing.includes(step));
}

/** Runs the operation with a fault in one step. Resolves to whether the fault struck. */
export function runWithFault(bed: Testbed, operation: Operation, step: Step, fault: Fault, delayMs: number) {
  return fault === 'kill the CLI'
    ? killDuring(bed, operation, step, delayMs)
    : disturb(bed, operation, step, fault, delayMs);
}

async function killDuring(
  bed: Testbed,
  operation: Operation,
  { host = 'cluster', title }: Step,
  delayMs: number,
) {
  await bed.save();
  const cli = bed.spawn(...operation.words(bed));
  let seen = '';
  cli.stderr.on('data', (chunk) => {
    if ((seen += chunk).includes(`\n${host}: ${title}\n`)) setTimeout(() => cli.kill('SIGKILL'), delayMs);
  });
  return (await cli).signal === 'SIGKILL';
}

/** The fault meets the step's first command on its host, or on any host for a step of the cluster. */
async function disturb(bed: Testbed, operation: Operation, step: Step, fault: Fault, delayMs: number) {
  const real = createConnector({ env: bed.environment });
  let armed = false;
  let struck: string | undefined;
  const connector: Connector = {
    close: () => real.close(),
    open(connection) {
      const transport = real.open(connection);
      const { name } = bed.sandbox.hosts.find(
        ({ port }) => 'port' in connection && port === connection.port,
      )!;
      const run: typeof transport.run = async (command) => {
        const throughApi =
          !step.host ||
          step.action.kind === 'leave-etcd' ||
          step.action.kind === 'drain' ||
          step.action.kind === 'delete-node';
        // Guards only look, and try again.
        const isGuard = command.variables?.QUERIES !== undefined;
        if (!armed || struck || isGuard || (!throughApi && name !== step.host)) return transport.run(command);
        struck = name;
        if (fault === 'fail the command') return { exitCode: 1, stdout: '', stderr: 'made to fail' };
        if (fault === 'fill the disk') return bed.sandbox.fillDisk(name).then(() => transport.run(command));
        const cut = sleep(delayMs)
          .then(() => bed.sandbox.cutSsh(name))
          .catch(() => undefined);
        return transport.run(command).finally(() => cut);
      };
      return { run, close: () => transport.close() };
    },
  };
  const onEvent: ApplyOptions['onEvent'] = (event) =>
    (armed ||= event.type === 'step-started' && event.step.id === step.id);
  await call(bed, operation, { connector, onEvent }).catch((error) =>
    error.code && error.code !== 'unexpected' ? undefined : Promise.reject(error),
  );
  await connector.close();
  if (struck && fault === 'fill the disk') await bed.sandbox.freeDisk(struck);
  return struck !== undefined;
}
