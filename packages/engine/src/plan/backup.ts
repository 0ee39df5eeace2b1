import { isStaying, servingControllers } from '../declare/roster.js';
import { hasOutsideDatastore } from '../observe/state.js';
import type { After, Draft } from './draft.js';

/** A backup that stays on a controller. A plan takes one at most. Absent where k0s can take none. */
export function planBackup(
  draft: Draft,
  placing: { after?: After; beside?: boolean } = {},
): string | undefined {
  const ready = servingControllers(draft.declaration).filter(({ facts }) => facts.apiReady);
  const keeper = ready.find(isStaying) ?? ready[0];
  if (!keeper) return undefined;
  if (hasOutsideDatastore(keeper.facts.config)) {
    draft.notices.push('k0s cannot back up an outside datastore. Back it up yourself before you go on.');
    return undefined;
  }
  const [taken] = draft.idsOf('backup');
  const title = 'Back the cluster up to /var/lib/k0sway/backups';
  return taken ?? draft.add(keeper.host.name, { kind: 'backup' }, title, placing);
}
