import type { Target } from '../../declare/declaration.js';
import type { Problem } from '../../errors.js';
import { goesBy } from '../../host/select.js';
import { installedRole } from '../../observe/state.js';
import type { Draft } from '../draft.js';
import { type HostProblems, onHost } from './on-host.js';

/** A host changes its role only where the operator has named it for that. */
export function roleProblems(draft: Draft): Problem[] {
  return draft.declaration.targets.flatMap((target) => onHost(target, roleChange(draft, target)));
}

function* roleChange(draft: Draft, { host, facts, intent, state }: Target): HostProblems {
  const role = installedRole(facts);
  if (!role || role === host.role || state === 'resetting') return;
  const touched =
    intent === 'keep' || intent === 'rebuild' || draft.differencesOf(host.name, 'api-server').length > 0;
  const confirmed = draft.options.confirmRoleChange?.some((name) => goesBy(host, name));
  const inScope = intent === 'rebuild' || draft.declaration.scope === 'all';
  if (!touched || (confirmed && inScope)) return;
  yield {
    code: 'role-change',
    message: `is installed as a ${role}, and the file says ${host.role}.`,
    cure: `To make it one, run \`k0sway apply --confirm-role-change ${host.name}\`.`,
  };
}
