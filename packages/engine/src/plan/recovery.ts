import { servingControllers } from '../compare/membership.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { memberOf } from '../declare/endpoints.js';
import { refusal } from '../errors.js';
import { generationOf } from '../observe/state.js';
import type { Draft } from './draft.js';

/** A controller that was a member before the cluster was last recovered, and still has that data. */
export function outdatedControllers({ targets, live }: Declaration): Target[] {
  const newest = Math.max(
    0,
    ...targets.filter(({ facts }) => facts.datastore).map(({ facts }) => generationOf(facts)),
  );
  return targets.filter(
    (target) =>
      target.facts.datastore === 'etcd' &&
      generationOf(target.facts) < newest &&
      (target.facts.record ?? !memberOf(target, live?.members, targets)),
  );
}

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
  const { declaration } = draft;
  const survivors = servingControllers(declaration).filter(({ facts }) => facts.datastore === 'etcd');
  const survivor = survivors.find(({ host }) => host.name === from);
  const answering = survivors.find(({ facts }) => facts.apiReady);
  if (answering) {
    throw refusal(
      'quorum-alive',
      `The cluster still has its quorum: ${answering.host.name} answers.`,
      'Run `k0sway apply`, or remove dead controllers with `k0sway reset --host NAME --skip-unreachable`.',
    );
  }
  if (!survivor)
    throw refusal(
      'no-data',
      'has no etcd data to recover from.',
      'Choose another controller, or restore a backup.',
      from,
    );
  const listed = declaration.cluster.hosts.filter(({ role }) => role !== 'worker').length;
  if (survivors.length > listed / 2)
    draft.notices.push(
      'Most controllers still have their data. `k0sway apply` may bring the quorum back, and would lose nothing.',
    );

  const [freshest] = [...survivors].sort(byFreshness);
  draft.notices.push(
    `The freshest survivor is ${freshest?.host.name}. ${survivors.map(describeFreshness).join('; ')}.`,
    `Whatever ${from} had not yet received is lost. Run \`k0sway apply\` afterwards, to rejoin the others.`,
  );
  const fenced = planFencing(
    draft,
    survivors.filter((other) => other !== survivor),
  );
  draft.add(from, { kind: 'set-aside', fence: false }, 'Stop k0s and copy its etcd data aside', {
    harm: 'restart',
  });
  draft.add(from, { kind: 'recover' }, 'Make it the one member of the cluster', {
    after: fenced,
    harm: 'destroys',
  });
}

function byFreshness({ facts: { details: a } }: Target, { facts: { details: b } }: Target): number {
  if (a.etcd && b.etcd) return b.etcd.raftIndex - a.etcd.raftIndex;
  return (b.etcdWrittenAt ?? '').localeCompare(a.etcdWrittenAt ?? '');
}

function describeFreshness({ host, facts: { details } }: Target): string {
  return `${host.name}: ${details.etcd ? `raft index ${details.etcd.raftIndex}` : `last written at ${details.etcdWrittenAt ?? 'an unknown time'}`}`;
}
