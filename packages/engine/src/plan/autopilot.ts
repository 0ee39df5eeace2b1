import { isController } from '@k0sway/config';
import { servingControllers } from '../compare/membership.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { refuse } from '../errors.js';
import { currentVersion } from '../observe/state.js';
import { planBackup, planStaging, workerWindow } from './changes.js';
import type { Draft } from './draft.js';
import { requireQuorum } from './quorum.js';
import { changesMinor } from './versions.js';

const UNDER_WAY = ['', 'Schedulable', 'SchedulableWait'];

export function isUnderWay(state: string | undefined): boolean {
  return state !== undefined && UNDER_WAY.includes(state);
}

export function outOfDate({ targets }: Declaration): Target[] {
  return targets.filter(
    ({ intent, facts, binary }) => intent === 'keep' && currentVersion(facts) !== binary.version,
  );
}

/** The URL from which Autopilot can fetch the host's binary. It sends no credentials. */
export function publicUrl({ binary: { artifact } }: Target): string | undefined {
  const origin = artifact?.origin;
  return origin && 'url' in origin && !origin.token && !new URL(origin.url).username ? origin.url : undefined;
}

export function planFollowing(draft: Draft, after?: string): void {
  if (!draft.options.detach)
    draft.add(undefined, { kind: 'follow-autopilot' }, 'Follow Autopilot to its end', { after: [after] });
}

/** Hands the rollout to k0s, after the checks of any upgrade. */
export function planAutopilot(draft: Draft): void {
  const { declaration } = draft;
  const targets = outOfDate(declaration);
  refuse(
    targets.flatMap((target) => {
      const cause = !target.facts.process
        ? 'is not running'
        : publicUrl(target)
          ? undefined
          : 'gets k0s by other means than a public URL';
      const cure = 'Start it and give it a download, or use the default strategy.';
      return cause
        ? [
            {
              code: 'not-for-autopilot',
              host: target.host.name,
              message: `${cause}, so Autopilot cannot upgrade it.`,
              cure,
            },
          ]
        : [];
    }),
  );
  if (targets.some(({ host }) => isController(host.role))) {
    requireQuorum(
      declaration.live?.members?.length ?? 0,
      servingControllers(declaration).filter(({ facts }) => facts.apiReady).length,
    );
  }
  const windows = targets
    .filter(({ host }) => host.role === 'worker')
    .map((target) => draft.capacity[workerWindow(draft, target)] ?? 1);
  const bundles = targets.map((target) => planStaging(draft, target, undefined));
  const backup = planBackup(
    draft,
    targets.some((target) => isController(target.host.role) && changesMinor(target)),
    [],
  );
  const action = {
    kind: 'start-autopilot',
    workersAtOnce: windows.length > 0 ? Math.min(...windows) : 1,
  } as const;
  const differences = targets.flatMap(({ host }) => draft.differencesOf(host.name, 'version', 'binary'));
  const title = `Hand the upgrade of ${targets.length} hosts to Autopilot`;
  planFollowing(
    draft,
    draft.add(undefined, action, title, { after: [...bundles, backup], harm: 'drain', differences }),
  );
  draft.notices.push(
    'Autopilot carries this out without us: a host that fails is not rolled back, and hooks and gates do not run.',
  );
}
