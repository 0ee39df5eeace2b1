import { isController } from '@k0sway/config';
import type { Target } from '../declare/declaration.js';
import { hasJoined } from '../observe/state.js';
import type { Draft } from './draft.js';
import { outdatedControllers, planFencing } from './recovery.js';

/** What an earlier run left in motion comes to rest before anything is decided. Returns whether there is any. */
export function planSettling(draft: Draft): boolean {
  const { targets, live, founder } = draft.declaration;
  planUnfinished(draft);
  planFencing(draft, outdatedControllers(draft.declaration));
  // It may be a member already, and then the quorum needs it.
  const joining = live || !founder ? targets.filter(isHalfJoined) : [];
  for (const { host } of joining) {
    draft.add(host.name, { kind: 'start', mode: 'resume' }, 'Wait for the join that an earlier run began');
  }
  draft.continues = draft.steps.length > 0;
  return draft.continues;
}

/** A controller that runs and has been given the CA, but has no datastore yet. */
function isHalfJoined({ host, facts }: Target): boolean {
  if (!isController(host.role) || host.reset || hasJoined(facts)) return false;
  return Boolean(facts.process && facts.caCertificate);
}

/** Awaits the transactions that have not ended. Returns whether there are any. */
export function planUnfinished(draft: Draft): boolean {
  const busy = draft.declaration.targets.filter(({ facts }) => facts.transaction);
  for (const { host } of busy) {
    const differences = draft.differencesOf(host.name, 'transaction');
    draft.add(host.name, { kind: 'await-transaction' }, 'Finish the change that an earlier run began', {
      differences,
    });
  }
  draft.continues ||= busy.length > 0;
  return busy.length > 0;
}
