import { setTimeout as sleep } from 'node:timers/promises';
import { isController } from '@k0sway/config';
import { isK0swayError, K0swayError } from '@k0sway/secrets';
import type { Target } from '../declare/declaration.js';
import { describeObject, identityOf, objectFinder } from '../kube/identity.js';
import { conditionOf } from '../kube/objects.js';
import type { Step } from '../plan/step.js';
import { gatewayOf, type Run } from './context.js';
import { passGuards } from './guards.js';
import { pollUntilClear } from './poll.js';
import { type CordonMarks, drain, uncordon } from './steps/cordon.js';
import { runCommands } from './steps/hooks.js';

/** After these the host may not be healthy, and stays cordoned. */
const IN_DOUBT = [
  'not-rolled-back',
  'rollback-failed',
  'start-failed',
  'no-reboot',
  'patch-failed',
  'unreachable',
];

/** One host's turn in a rollout of any kind: the gates, and between them the drain, the work and the uncordon. */
export async function takeTurn(
  run: Run,
  step: Step<Step['action'] & { drain: boolean }>,
  work: () => Promise<void>,
  readyForDrain?: () => Promise<void>,
): Promise<void> {
  const target = run.target(step.host);
  const { gates } = run.session.cluster.options;
  const drains = step.action.drain;
  let marks: CordonMarks | undefined;
  const backInService = async (): Promise<void> => {
    if (isController(target.host.role)) run.api.add(gatewayOf(target));
    if (drains || run.wasLeftCordoned(target)) await uncordon(run, target, marks);
  };

  // A condition that halted an earlier run halts this one too.
  if (step.harm !== 'none' && run.declaration.live) await awaitConditions(run, step);
  await runCommands(run.session, target.host, gates.beforeDrain, {
    code: 'gate-failed',
    name: 'the gate beforeDrain',
  });
  if (drains) {
    await readyForDrain?.();
    run.progress(step, 'draining');
    marks = await drain(run, target);
  }
  try {
    // That may have taken long enough for the cluster to change.
    if (drains || gates.beforeDrain.length > 0) await passGuards(run, step);
    run.signal.throwIfAborted();
    run.api.remove(target.host);
    await work();
  } catch (error) {
    if (!isK0swayError(error) || !IN_DOUBT.includes(error.code)) await backInService();
    throw error;
  }
  await backInService();
  await passGates(run, step, target);
}

async function passGates(run: Run, step: Step, { host }: Target): Promise<void> {
  const { afterUncordon, soakMs } = run.session.cluster.options.gates;
  await runCommands(run.session, host, afterUncordon, {
    code: 'gate-failed',
    name: 'the gate afterUncordon',
  });
  if (soakMs > 0) {
    run.progress(step, 'soaking');
    await sleep(soakMs, undefined, { signal: run.signal });
  }
  await awaitConditions(run, step);
}

async function awaitConditions(run: Run, step: Step): Promise<void> {
  const { conditions, timeoutMs } = run.session.cluster.options.gates;
  if (conditions.length === 0) return;
  const obstacle = async (): Promise<string | undefined> => {
    const answers = await run.api.query(
      ['objects'],
      conditions.map((gate) => JSON.stringify(identityOf(gate))).join('\n'),
    );
    const find = objectFinder(answers.listedObjects());
    const unmet = conditions.find((gate) => conditionOf(find(gate) ?? {}, gate.condition)?.status !== 'True');
    return unmet && `${describeObject(unmet)} is not ${unmet.condition}`;
  };
  await pollUntilClear(obstacle, {
    timeoutMs,
    signal: run.signal,
    onReason: (reason) => run.progress(step, reason),
    failure: (reason) =>
      new K0swayError('gate-failed', `a gate halted the rollout: ${reason}.`, {
        hint: 'Run the command again once it holds.',
      }),
  });
}
