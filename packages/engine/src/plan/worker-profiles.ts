import { runsPods } from '@k0sway/config';
import { servingControllers } from '../declare/roster.js';
import { planDynamicConfig } from './charts.js';
import type { After, Draft } from './draft.js';
import { changesMinor } from './versions.js';

/**
 * Whether a controller's own kubelet could start before the changed profiles are out. It cannot on a new minor
 * version, whose profiles only an upgraded controller writes.
 */
export function startsAheadOfProfiles({ declaration }: Draft): boolean {
  if (declaration.workers.profiles !== 'changing') return false;
  return declaration.dynamic || !servingControllers(declaration).every(changesMinor);
}

/** Returns the step after which a kubelet that starts reads the file's profile. Absent if none needs to wait. */
export function planProfiles(draft: Draft, controllers: After): string | undefined {
  const { workers, targets } = draft.declaration;
  const restarts = draft.differences.some(
    ({ subject, unrepairable }) => subject === 'worker-profile' && !unrepairable,
  );
  const joins = targets.some(({ intent, host }) => intent === 'install' && runsPods(host.role));
  if (!restarts && !(joins && workers.profiles === 'changing')) return undefined;
  return draft.add(undefined, { kind: 'await-profiles' }, 'Wait for k0s to publish the worker profiles', {
    after: [...controllers, planDynamicConfig(draft, controllers)],
  });
}
