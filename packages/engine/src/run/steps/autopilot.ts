import { isController } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import { autopilotName } from '../../declare/autopilot-name.js';
import type { Target } from '../../declare/declaration.js';
import type { AutopilotPlan } from '../../kube/objects.js';
import { PATHS } from '../../kube/paths.js';
import { isUnderWay, outOfDate } from '../../plan/autopilot.js';
import { publicUrl } from '../../plan/problems/autopilot.js';
import type { Run, StepOf } from '../context.js';
import { pollUntilClear } from '../poll.js';
import { recordAsItStands, writeRecord } from '../records.js';

const PLAN = `${PATHS.autopilotPlans}/autopilot`;

export async function startAutopilot(run: Run, { action }: StepOf<'start-autopilot'>): Promise<void> {
  // Later runs look for the Plan only where a record says that there may be one.
  await Promise.all(
    [...run.controllers].map((controller) =>
      writeRecord(run, controller, { ...recordAsItStands(controller), autopilot: true }),
    ),
  );
  const targets = outOfDate(run.declaration);
  const controllersFirst = [...targets.filter(({ host }) => isController(host.role)), ...targets];
  const versions = new Set(controllersFirst.map(({ binary }) => binary.version));
  const commands = [...versions].map((version) => {
    const bound = targets.filter(({ binary }) => binary.version === version);
    return { k0supdate: { version, ...updateOf(bound, action.workersAtOnce) } };
  });
  const now = new Date();
  await run.api.delete(PLAN);
  await run.api.create(PATHS.autopilotPlans, {
    apiVersion: 'autopilot.k0sproject.io/v1beta2',
    kind: 'Plan',
    metadata: { name: 'autopilot' },
    spec: { id: `k0sway-${now.getTime()}`, timestamp: now.toISOString(), commands },
  });
}

function updateOf(targets: readonly Target[], concurrent: number): object {
  const group = (controllers: boolean): object | undefined => {
    const nodes = targets.filter(({ host }) => isController(host.role) === controllers).map(autopilotName);
    return nodes.length > 0
      ? { discovery: { static: { nodes } }, limits: { concurrent: controllers ? 1 : concurrent } }
      : undefined;
  };
  const platforms = targets.map(
    (target) =>
      [
        `linux-${target.facts.machine.arch}`,
        { url: publicUrl(target), sha256: target.binary.sha256 },
      ] as const,
  );
  return {
    platforms: Object.fromEntries(platforms),
    targets: { controllers: group(true), workers: group(false) },
  };
}

export async function followAutopilot(run: Run, step: StepOf<'follow-autopilot'>): Promise<void> {
  const { cluster } = run.session;
  const failure = (reason: string): K0swayError =>
    new K0swayError('autopilot-failed', `Autopilot has not finished: ${reason}.`, {
      hint: 'Run `k0sway upgrade` to follow it again or, once it has failed, to finish over SSH.',
    });
  const obstacle = async (): Promise<string | undefined> => {
    const { state = '', commands = [] } = (await run.api.get<AutopilotPlan>(PLAN))?.status ?? {};
    if (state === 'Completed') return undefined;
    const hosts = commands.flatMap(({ k0supdate }) => [
      ...(k0supdate?.controllers ?? []),
      ...(k0supdate?.workers ?? []),
    ]);
    const left = hosts.filter((host) => host.state !== 'SignalCompleted');
    if (isUnderWay(state)) return `${hosts.length - left.length} of ${hosts.length} hosts are done`;
    throw failure([state, ...left.map((host) => `${host.name}: ${host.state}`)].join(', '));
  };
  await pollUntilClear(obstacle, {
    timeoutMs: cluster.hosts.length * (cluster.options.startTimeoutMs + cluster.options.drain.timeoutMs),
    intervalMs: 2_000,
    signal: run.signal,
    onReason: (reason) => run.progress(step, reason),
    failure,
  });
}
