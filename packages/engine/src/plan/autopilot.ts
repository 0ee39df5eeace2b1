import { isController } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { changesVersion, servingControllers } from '../declare/roster.js';
import { refuse } from '../errors.js';
import { planBackup } from './backup.js';
import { controllerGuards } from './controllers.js';
import type { After, Draft } from './draft.js';
import { autopilotProblems } from './problems/autopilot.js';
import { onHost } from './problems/on-host.js';
import { requireQuorum, voters } from './quorum.js';
import { planStaging } from './staging.js';
import type { Action } from './step.js';
import { changesMinor } from './versions.js';
import { workerWindow } from './workers.js';

const UNDER_WAY = ['', 'Schedulable', 'SchedulableWait'];

export function isUnderWay(state: string | undefined): boolean {
  return state !== undefined && UNDER_WAY.includes(state);
}

export function outOfDate({ targets }: Declaration): Target[] {
  return targets.filter((target) => target.intent === 'keep' && changesVersion(target));
}

/** Hands the rollout to k0s, after the checks of any upgrade. */
export function planAutopilot(draft: Draft): void {
  const { declaration } = draft;
  const targets = outOfDate(declaration);
  const controllers = targets.filter(({ host }) => isController(host.role));
  refuse(targets.flatMap((target) => onHost(target, autopilotProblems(draft, target))));
  if (controllers.length > 0) {
    const healthy = servingControllers(declaration).filter(({ facts }) => facts.apiReady);
    requireQuorum(voters(declaration.live?.members), healthy.length);
  }

  const action: Action = { kind: 'start-autopilot', workersAtOnce: narrowestWindow(draft, targets) };
  const bundles = targets.map((target) => planStaging(draft, target));
  const trials = planTrials(draft, [...controllers, ...targets]);
  const backup = controllers.some(changesMinor) ? planBackup(draft) : undefined;
  const started = draft.add(undefined, action, `Hand the upgrade of ${targets.length} hosts to Autopilot`, {
    after: [...bundles, ...trials, backup],
    guards: controllers.length > 0 ? controllerGuards(declaration) : undefined,
    harm: 'drain',
    differences: targets.flatMap(({ host }) => draft.differencesOf(host.name, 'version', 'binary')),
  });
  planFollowing(draft, [started]);
  draft.notices.push(
    'Autopilot carries this out without us: a host that fails is not rolled back, and hooks and gates do not run.',
  );
}

export function planAutopilotUnderWay(draft: Draft): void {
  planFollowing(draft, []);
  draft.continues = true;
  draft.notices.push('Autopilot is upgrading the cluster. The rest is planned once it has ended.');
}

function planFollowing(draft: Draft, after: After): void {
  if (draft.options.detach) return;
  draft.add(undefined, { kind: 'follow-autopilot' }, 'Follow Autopilot to its end', { after });
}

/** Nothing can be rolled back later, so one host tries each binary first: its URL, its digest and k0s.yaml. */
function planTrials(draft: Draft, controllersFirst: readonly Target[]): string[] {
  return [...Map.groupBy(controllersFirst, ({ binary }) => binary.sha256).values()].flatMap(([first]) =>
    first
      ? draft.add(first.host.name, { kind: 'try-binary' }, `Try k0s ${first.binary.version}, and discard it`)
      : [],
  );
}

/** Autopilot has one window for all workers. */
function narrowestWindow(draft: Draft, targets: readonly Target[]): number {
  const workers = targets.filter(({ host }) => host.role === 'worker');
  const sizes = new Set(workers.map((worker) => draft.capacity[workerWindow(draft, worker)] ?? 1));
  return sizes.size > 0 ? Math.min(...sizes) : 1;
}
