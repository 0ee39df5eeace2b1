import type { Declaration } from '../../declare/declaration.js';
import { foreignEntries } from '../../declare/footprint.js';
import { managesK0s } from '../../declare/intent.js';
import { isFresh, isGoing } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';

const ENTRIES_NAMED = 5;

/** `k0s reset` deletes its directories whole, so they are shared with nobody. */
export function directoryProblems({ targets }: Declaration): Problem[] {
  return targets
    .filter(
      (target) =>
        managesK0s(target.host) && (isFresh(target) || (isGoing(target) && target.state !== 'bare')),
    )
    .flatMap((target) =>
      foreignEntries(target)
        .filter(({ isDefault }) => !isDefault)
        .map(({ directory, entries }) => ({
          code: 'shared-directory',
          host: target.host.name,
          message: `${directory} holds ${entries.slice(0, ENTRIES_NAMED).join(', ')}, which a reset of k0s would delete with it.`,
          cure: isGoing(target) ? 'Move that elsewhere first.' : 'Give k0s an empty directory of its own.',
        })),
    );
}
