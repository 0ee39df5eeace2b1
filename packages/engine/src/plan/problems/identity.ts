import { decodeJoinToken, isController } from '@k0sway/config';
import type { Declaration, Target } from '../../declare/declaration.js';
import { otherAuthorityProblems, otherNameProblems } from '../../declare/identity.js';
import { isGoing } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';
import { clusterId, clusterIdReader } from '../../observe/cluster-id.js';
import { hasJoined } from '../../observe/state.js';
import type { Draft } from '../draft.js';
import { onHost } from './on-host.js';
import { wrongHostProblems } from './wrong-host.js';

const FOREIGN = {
  code: 'foreign-host',
  message: 'belongs to another cluster.',
  cure: 'Check its address. If it is to be taken over, reset it with the file of the cluster that it is in.',
};
const ORPHANED = {
  code: 'controllers-lost',
  message: 'belongs to a cluster, yet every controller in the file is empty.',
  cure: 'Restore a backup with `k0sway restore`, or start again with `k0sway reset`.',
};
const OTHER_CA = {
  code: 'foreign-host',
  message: 'holds a CA that the first controller, which founds the cluster, does not.',
  cure: 'Place the same CA on the first controller, or remove it from this one.',
};
const UNSEEN = {
  code: 'cannot-found',
  message: 'could not be observed, and may be part of a cluster already.',
  cure: 'A cluster is founded only when every host answers.',
};

/** A host that holds a CA, and the id of that CA's cluster. */
interface Holder {
  target: Target;
  id: string;
}

/** Whether the cluster and each machine are the ones that the file means. A host with another CA is another cluster's. */
export function identityProblems(draft: Draft): Problem[] {
  const { cluster, targets, memory, founder, skipped } = draft.declaration;
  const holders = holdersOf(draft.declaration);
  const ours = ourClusterId(draft, holders);
  const founders = holders.find(({ target }) => target === founder)?.id;
  const strangers = holders.filter(
    ({ id, target }) => id !== ours && !(id === founders && awaitsFounding(target)),
  );
  const problem = founder && !draft.options.restoring ? ORPHANED : FOREIGN;
  const unseen = founder ? skipped : [];
  return [
    ...strangers.flatMap(({ target }) =>
      onHost(target, [problem === ORPHANED && awaitsFounding(target) ? OTHER_CA : problem]),
    ),
    ...unseen.flatMap((dead) => onHost(dead, [UNSEEN])),
    ...otherNameProblems(cluster, targets, memory, draft.options.renamedFrom),
    ...(founder || holders.length === 0 ? [] : otherAuthorityProblems(cluster, ours, memory)),
    ...wrongHostProblems(draft),
  ];
}

function holdersOf({ targets, founder }: Declaration): Holder[] {
  const idOf = clusterIdReader();
  return targets.flatMap((target) => {
    const { caCertificate } = target.facts;
    const losesIt = target.state === 'resetting' || (founder && isGoing(target));
    return caCertificate && !losesIt ? [{ target, id: idOf(caCertificate) }] : [];
  });
}

/** Absent for a cluster that is still to be founded. */
function ourClusterId({ declaration, options }: Draft, holders: readonly Holder[]): string | undefined {
  const { joinToken } = declaration.cluster.k0s;
  if (options.restoring) return options.restoring.cluster;
  if (joinToken) return clusterId(decodeJoinToken(joinToken).caCertificate);
  return declaration.founder ? undefined : commonest(holders);
}

/** The controllers decide. Among them the most win, and then the first. */
function commonest(holders: readonly Holder[]): string | undefined {
  const controllers = holders.filter(({ target }) => isController(target.host.role));
  const votes = Map.groupBy(controllers.length > 0 ? controllers : holders, ({ id }) => id);
  const [winner] = [...votes].sort(([, a], [, b]) => b.length - a.length);
  return winner?.[0];
}

/** A controller has a CA before it has a datastore: one that its first start made, or one that was placed for it. */
function awaitsFounding({ host, facts, state }: Target): boolean {
  if (!isController(host.role) || hasJoined(facts)) return false;
  const hasNeverRun = state === 'bare' && !facts.directories.data?.entries.includes('bin');
  return hasNeverRun || facts.record?.phase === 'installing';
}
