import { isController } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { changesVersion, servingControllers } from '../declare/roster.js';
import { refuse } from '../errors.js';
import { planBackup } from './backup.js';
import type { After, Draft } from './draft.js';
import { type HostProblems, onHost } from './problems/on-host.js';
import { requireQuorum } from './quorum.js';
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

/** The URL from which Autopilot can fetch the host's binary. It sends no credentials. */
export function publicUrl({ binary: { artifact } }: Target): string | undefined {
  const origin = artifact?.origin;
  return origin && 'url' in origin && !origin.token && !new URL(origin.url).username ? origin.url : undefined;
}

/** Hands the rollout to k0s, after the checks of any upgrade. */
export function planAutopilot(draft: Draft): void {
  const { declaration } = draft;
  const targets = outOfDate(declaration);
  const controllers = targets.filter(({ host }) => isController(host.role));
  refuse(targets.flatMap((target) => onHost(target, autopilotProblems(target))));
  if (controllers.length > 0) {
    const healthy = servingControllers(declaration).filter(({ facts }) => facts.apiReady);
    requireQuorum(declaration.live?.members?.length ?? 0, healthy.length);
  }

  const action: Action = { kind: 'start-autopilot', workersAtOnce: narrowestWindow(draft, targets) };
  const bundles = targets.map((target) => planStaging(draft, target));
  const backup = controllers.some(changesMinor) ? planBackup(draft) : undefined;
  const started = draft.add(undefined, action, `Hand the upgrade of ${targets.length} hosts to Autopilot`, {
    after: [...bundles, backup],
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

function* autopilotProblems(target: Target): HostProblems {
  if (target.facts.process && publicUrl(target)) return;
  const cause = target.facts.process ? 'gets k0s by other means than a public URL' : 'is not running';
  yield {
    code: 'not-for-autopilot',
    message: `${cause}, so Autopilot cannot upgrade it.`,
    cure: 'Start it and give it a download, or use the default strategy.',
  };
}

/** Autopilot has one window for all workers. */
function narrowestWindow(draft: Draft, targets: readonly Target[]): number {
  const workers = targets.filter(({ host }) => host.role === 'worker');
  const sizes = new Set(workers.map((worker) => draft.capacity[workerWindow(draft, worker)] ?? 1));
  return sizes.size > 0 ? Math.min(...sizes) : 1;
}
