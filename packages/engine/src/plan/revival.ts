import { isController } from '@k0sway/config';
import { servingControllers } from '../compare/membership.js';
import type { Target } from '../declare/declaration.js';
import { currentVersion, hasJoined } from '../observe/state.js';
import { changeOf, planChange, planStaging, soleUndo } from './changes.js';
import type { Draft } from './draft.js';
import { outdatedControllers, planFencing } from './recovery.js';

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

/** What an earlier run left in motion comes to rest before anything is decided. Returns whether there is any. */
export function planSettling(draft: Draft): boolean {
  const { targets, live, founder } = draft.declaration;
  planUnfinished(draft);
  planFencing(draft, outdatedControllers(draft.declaration));
  for (const { host, facts } of targets) {
    if (
      isController(host.role) &&
      !host.reset &&
      facts.process &&
      !hasJoined(facts) &&
      facts.caCertificate &&
      (live ?? !founder)
    ) {
      // It may be a member already, and then the quorum needs it.
      draft.add(host.name, { kind: 'start', mode: 'resume' }, 'Wait for the join that an earlier run began');
    }
  }
  draft.continues = draft.steps.length > 0;
  return draft.continues;
}

/** With no API to ask, the controllers are started together, since one alone could never reach a quorum. */
export function planRevival(draft: Draft): void {
  const controllers = servingControllers(draft.declaration);
  const changes = new Map(
    controllers.map((target) => {
      const sameVersion = currentVersion(target.facts) === target.binary.version;
      return [
        target,
        target.intent === 'keep' &&
        !target.facts.record?.autopilot &&
        (sameVersion || controllers.length === 1)
          ? changeOf(draft, target)
          : undefined,
      ];
    }),
  );
  const staged = draft.checkpoint(
    'staged',
    'Every change is verified',
    controllers.map((target) => planStaging(draft, target, changes.get(target))),
  );
  // Where only our own credentials have expired, etcd still has its quorum, and keeps it.
  const expired = ({ facts }: Target, name: string): boolean =>
    facts.certificates.some(
      (certificate) => certificate.name === name && new Date(certificate.expiresAt) < draft.declaration.now,
    );
  const rolling = controllers.every(
    (target) => target.facts.process && expired(target, 'admin.crt') && !expired(target, 'etcd/peer.crt'),
  );
  let previous: string | undefined;
  for (const [target, change] of changes) {
    const { name } = target.host;
    if (change) {
      const undo = controllers.length === 1 ? soleUndo(draft.declaration, target) : 'files';
      previous = planChange(draft, change, undo, { after: [staged, rolling ? previous : undefined] });
    } else {
      const title = target.facts.process ? 'Wait for its API server' : 'Start k0s';
      draft.add(name, { kind: 'start', mode: 'resume' }, title, {
        differences: draft.differencesOf(name, 'service'),
      });
    }
  }
  draft.continues = true;
  draft.notices.push(
    'No API server answers. The rest is planned once one does. If the quorum is lost for good, see `k0sway recover`.',
  );
}
