import { isController } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { memberOf } from '../declare/members.js';
import { servingControllers } from '../declare/roster.js';
import { refusal } from '../errors.js';
import { generationOf, newestGeneration } from '../observe/state.js';
import type { Draft } from './draft.js';

/** A controller that was a member before the cluster was last recovered, and still has that data. */
export function outdatedControllers({ targets, live }: Declaration): Target[] {
  const newest = newestGeneration(targets.filter(({ facts }) => facts.datastore));
  const older = targets.filter(({ facts }) => facts.datastore === 'etcd' && generationOf(facts) < newest);
  // One with no record has no generation to go by.
  return older.filter((target) => target.facts.record ?? !memberOf(target, live?.members, targets));
}

/** Stops former members, and returns those steps. */
export function planFencing(draft: Draft, targets: readonly Target[]): string[] {
  return targets.map(({ host }) => {
    draft.notices.push(
      `${host.name} is a member from before the recovery. It is stopped, so that it cannot form a second cluster, and joins afresh.`,
    );
    const differences = draft.differencesOf(host.name, 'etcd-member');
    return draft.add(host.name, { kind: 'set-aside', fence: true }, 'Stop k0s and move its etcd data aside', {
      harm: 'restart',
      differences,
    });
  });
}

/** Makes one survivor the whole cluster, with the data that it has. */
export function planRecovery(draft: Draft, from: string): void {
  const survivors = servingControllers(draft.declaration).filter(({ facts }) => facts.datastore === 'etcd');
  requireRecoverable(survivors, from);

  const listed = draft.declaration.cluster.hosts.filter(({ role }) => isController(role));
  if (survivors.length > listed.length / 2) {
    draft.notices.push(
      'Most controllers still have their data. `k0sway apply` may bring the quorum back, and would lose nothing.',
    );
  }
  const [freshest] = survivors.toSorted(byFreshness);
  draft.notices.push(
    `The freshest survivor is ${freshest?.host.name}. ${survivors.map(describeFreshness).join('; ')}.`,
    `Whatever ${from} had not yet received is lost. Run \`k0sway apply\` afterwards, to rejoin the others.`,
  );

  const others = survivors.filter(({ host }) => host.name !== from);
  const fenced = planFencing(draft, others);
  draft.add(from, { kind: 'set-aside', fence: false }, 'Stop k0s and copy its etcd data aside', {
    harm: 'restart',
  });
  draft.add(from, { kind: 'recover' }, 'Make it the one member of the cluster', {
    after: fenced,
    harm: 'destroys',
  });
}

function requireRecoverable(survivors: readonly Target[], from: string): void {
  const answering = survivors.find(({ facts }) => facts.apiReady);
  if (answering) {
    throw refusal(
      'quorum-alive',
      `The cluster still has its quorum: ${answering.host.name} answers.`,
      'Run `k0sway apply`, or remove dead controllers with `k0sway reset --host NAME --skip-unreachable`.',
    );
  }
  if (!survivors.some(({ host }) => host.name === from)) {
    const cure = 'Choose another controller, or restore a backup.';
    throw refusal('no-data', 'has no etcd data to recover from.', cure, from);
  }
}

function byFreshness({ facts: { details: a } }: Target, { facts: { details: b } }: Target): number {
  if (a.etcd && b.etcd) return b.etcd.raftIndex - a.etcd.raftIndex;
  return (b.etcdWrittenAt ?? '').localeCompare(a.etcdWrittenAt ?? '');
}

function describeFreshness({ host, facts }: Target): string {
  const { etcd, etcdWrittenAt = 'an unknown time' } = facts.details;
  const freshness = etcd ? `raft index ${etcd.raftIndex}` : `last written at ${etcdWrittenAt}`;
  return `${host.name}: ${freshness}`;
}
