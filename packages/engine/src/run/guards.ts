import { compareVersions, usesInternalEtcd } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import { specMatches } from '../declare/charts.js';
import type { Target } from '../declare/declaration.js';
import { memberOf } from '../declare/members.js';
import { Answers } from '../kube/answers.js';
import { gatewayVariables } from '../kube/api.js';
import type { KubeChart, KubeObject } from '../kube/objects.js';
import { PATHS } from '../kube/paths.js';
import { parseMembers } from '../observe/cluster.js';
import type { EtcdMember } from '../observe/facts.js';
import { currentVersion } from '../observe/state.js';
import { mayLeave, mayStop, voters } from '../plan/quorum.js';
import type { Step } from '../plan/step.js';
import { gatewayOf, type Run } from './context.js';
import { pollUntilClear } from './poll.js';

const QUORUM_PATIENCE_MS = 60_000;
const HELM_PATIENCE_MS = 600_000;
const FIRST_TO_CLEAR_INSTALLS = 'v1.35.2+k0s.0';

export async function passGuards(run: Run, step: Step): Promise<void> {
  for (const guard of step.guards ?? [])
    await (guard === 'quorum' ? awaitQuorum(run, step) : awaitIdleHelm(run, step));
}

function awaitQuorum(run: Run, step: Step): Promise<void> {
  return pollUntilClear(() => quorumObstacle(run, step), {
    timeoutMs: Math.min(QUORUM_PATIENCE_MS, run.session.cluster.options.startTimeoutMs),
    signal: run.signal,
    onReason: (reason) => run.progress(step, reason),
    failure: (reason) =>
      new K0swayError('quorum', `This step could break etcd's quorum, and was not begun: ${reason}.`, {
        hint: 'Bring the other controllers back first; `k0sway status` shows them.',
      }),
  });
}

async function quorumObstacle(run: Run, { action, host }: Step): Promise<string | undefined> {
  const controllers = [...run.controllers];
  const views = await Promise.all(controllers.map((controller) => viewFrom(run, controller)));
  const members = views.find((view) => view?.members)?.members;
  const votes = (controller: Target): boolean => {
    const member = memberOf(controller, members, run.declaration.targets);
    return !members || (member !== undefined && !member.learner);
  };
  const healthy = controllers.filter((controller, index) => views[index] && votes(controller));
  const others = healthy.filter((controller) => controller.host.name !== host).length;
  const size = members ? voters(members) : controllers.length;
  const safe = (): boolean => {
    if (action.kind === 'leave-etcd') {
      const isLearner = members?.some(({ address, learner }) => learner && address === action.address);
      return healthy.length > 0 && (isLearner || mayLeave(size, others));
    }
    // The newcomer counts towards the quorum before it has started.
    if (action.kind === 'start') return others > 0 && (!members || mayStop(size + 1, others));
    if (action.kind === 'start-autopilot') return others > 0 && (!members || mayStop(size, others - 1));
    if (others === healthy.length) return others > 0 || size === 1;
    return members ? mayStop(size, others) : others > 0 || size === 1;
  };
  return safe() ? undefined : `${healthy.length} of ${size} controllers are healthy`;
}

/** Absent when the controller is not healthy, or does not answer. */
async function viewFrom(run: Run, controller: Target): Promise<{ members?: EtcdMember[] } | undefined> {
  const internal = usesInternalEtcd(controller.config ?? controller.facts.config, controller.host.role);
  const variables = { ...gatewayVariables(gatewayOf(controller)), QUERIES: internal ? ['members'] : [] };
  try {
    const { sections } = await run
      .shell(controller)
      .run('query', variables, { signal: run.signal, timeoutMs: 30_000 });
    return { members: parseMembers(new Answers(controller.host.name, sections)) };
  } catch {
    run.signal.throwIfAborted();
    return undefined;
  }
}

/** Whether the file corrects a chart whose first install k0s will clear away by itself, and begin again. */
function isInstalledAnew({ declaration, controllers }: Run, live: KubeChart): boolean {
  const chart = declaration.charts?.find(({ name }) => name === live.spec.releaseName);
  const versions = [...controllers].flatMap(({ facts, binary }) => [currentVersion(facts), binary.version]);
  const clears = versions.every(
    (version) => version && compareVersions(version, FIRST_TO_CLEAR_INSTALLS) >= 0,
  );
  return clears && chart !== undefined && !specMatches(chart, live) && !live.status?.releaseName;
}

/** A controller that stops during a Helm operation can leave the release pending for good. */
function awaitIdleHelm(run: Run, step: Step): Promise<void> {
  const obstacle = async (): Promise<string | undefined> => {
    const answers = await run.api.query([PATHS.charts, PATHS.pendingReleases]);
    const charts = answers.items<KubeChart>(PATHS.charts);
    const mustEnd = ({ metadata: { namespace, labels } }: KubeObject): boolean => {
      const chart = charts.find(
        ({ spec }) => spec.namespace === namespace && spec.releaseName === labels?.name,
      );
      return chart !== undefined && !(labels?.status === 'pending-install' && isInstalledAnew(run, chart));
    };
    const pending = answers.items<KubeObject>(PATHS.pendingReleases).find(mustEnd)?.metadata;
    return (
      pending &&
      `the Helm release ${pending.labels?.name} is ${pending.labels?.status} (Secret ${pending.namespace}/${pending.name})`
    );
  };
  return pollUntilClear(obstacle, {
    timeoutMs: Math.min(HELM_PATIENCE_MS, 2 * run.session.cluster.options.wait.timeoutMs),
    signal: run.signal,
    onReason: (reason) => run.progress(step, reason),
    failure: (reason) =>
      new K0swayError('helm-busy', `k0s was not restarted, because ${reason}.`, {
        hint: 'If the release is stuck, roll it back with `helm rollback`, or delete that Secret.',
      }),
  });
}
