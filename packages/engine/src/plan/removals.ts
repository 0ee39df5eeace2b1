import { departedMember, isNodeInUse, isStaying } from '../compare/membership.js';
import type { Target } from '../declare/declaration.js';
import { memberOf } from '../declare/endpoints.js';
import { hasJoined, holdsControllerRole } from '../observe/state.js';
import { canDrain, workerWindow } from './changes.js';
import type { After, Draft } from './draft.js';
import { planBringing } from './installs.js';
import { planUnpreparing } from './node.js';
import { managesK0s } from '../declare/node-paths.js';

/** Members that no running host stands behind go first, as each counts against the quorum. Returns the last step. */
export function planStaleMembers(draft: Draft): string | undefined {
  const { targets, departed, live } = draft.declaration;
  const stale = [
    ...targets
      .filter(({ facts, intent }) => intent !== 'leave' && !hasJoined(facts))
      .map((target) => [target.host.name, memberOf(target, live?.members, targets)] as const),
    ...departed.map((host) => [host.name, departedMember(host, live?.members, targets)] as const),
  ];
  let previous: string | undefined;
  for (const [name, member] of stale) {
    if (!member) continue;
    previous = draft.add(
      undefined,
      { kind: 'leave-etcd', address: member.address },
      `Clear the etcd member that ${name} left behind`,
      {
        name,
        after: [previous],
        guards: ['quorum'],
        differences: draft.differencesOf(name, 'etcd-member'),
      },
    );
  }
  return previous;
}

/** Takes hosts out of a cluster that lives on: workers in their window, then controllers singly. */
export function planRemovals(draft: Draft, after: After): void {
  const { targets, departed, live } = draft.declaration;
  const going = withinWindows(
    draft,
    targets.filter((target) => target.intent !== 'leave' && !isStaying(target)),
  );
  const workers = going
    .filter(({ facts }) => !holdsControllerRole(facts))
    .map((target) => planRemoval(draft, target, after));
  let previous = going.some(({ facts }) => holdsControllerRole(facts))
    ? draft.checkpoint('workers-removed', 'Workers are removed', workers)
    : undefined;
  for (const target of going
    .filter(({ facts }) => holdsControllerRole(facts))
    .sort((a, b) => Number(a.facts.apiReady) - Number(b.facts.apiReady))) {
    previous = planRemoval(draft, target, [...after, previous]) ?? previous;
  }
  for (const host of departed) {
    const differences = draft.differencesOf(host.name, 'node');
    const controller = departedMember(host, live?.members, targets) !== undefined;
    if ((differences.length === 0 && !controller) || isNodeInUse(host.nodeName, targets)) continue;
    const action = { kind: 'delete-node', node: host.nodeName, controller } as const;
    draft.add(undefined, action, `Delete ${host.nodeName} from the cluster`, {
      name: host.name,
      after,
      differences,
      harm: 'destroys',
      ordered: true,
    });
  }
}

/** A rebuilt worker is away until the next round, so each round takes only a window's worth. */
function withinWindows(draft: Draft, going: readonly Target[]): Target[] {
  const taken = new Map<string, number>();
  return going.filter((target) => {
    if (target.intent !== 'rebuild' || target.state !== 'running' || holdsControllerRole(target.facts))
      return true;
    const group = workerWindow(draft, target);
    taken.set(group, (taken.get(group) ?? 0) + 1);
    return (taken.get(group) ?? 0) <= (draft.capacity[group] ?? 1);
  });
}

function planRemoval(draft: Draft, target: Target, after: After): string | undefined {
  if (!managesK0s(target.host)) {
    planUnpreparing(draft, target, true, after);
    return draft.lastOn(target);
  }
  const { host, facts, state } = target;
  const { live, targets } = draft.declaration;
  const nodeName = facts.record?.nodeName ?? target.nodeName;
  const controller = holdsControllerRole(facts);
  const member = hasJoined(facts) ? memberOf(target, live?.members, targets) : undefined;
  const registered = live?.nodes.some(({ metadata }) => metadata.name === nodeName);

  if (target.intent === 'rebuild') planBringing(draft, target);
  if (canDrain(draft.declaration, target)) {
    draft.add(host.name, { kind: 'drain' }, 'Drain the node', {
      after,
      harm: 'drain',
      group: controller ? undefined : workerWindow(draft, target),
    });
  }
  if (member)
    draft.add(host.name, { kind: 'leave-etcd', address: member.address }, 'Leave etcd', {
      after,
      harm: 'restart',
      guards: ['quorum'],
    });
  if (state !== 'bare') planReset(draft, target, after);
  if (live && !isNodeInUse(nodeName, targets) && (registered || (controller && (member ?? facts.unit)))) {
    const differences = draft.differencesOf(host.name, 'node');
    draft.add(host.name, { kind: 'delete-node', node: nodeName, controller }, 'Delete it from the cluster', {
      after,
      differences,
    });
  }
  return draft.lastOn(target);
}

/** With the whole cluster going there is nothing to drain to, and no quorum to keep. */
export function planTeardown(draft: Draft): void {
  const targets = draft.declaration.targets.filter(
    ({ intent }) => intent === 'remove' || intent === 'rebuild',
  );
  const vetted = targets
    .filter(({ intent }) => intent === 'rebuild')
    .map((target) => planBringing(draft, target));
  for (const target of targets) {
    const { state, host } = target;
    if (state === 'bare') continue;
    if (!managesK0s(host)) planUnpreparing(draft, target, true, []);
    else planReset(draft, target, vetted);
  }
}

function planReset(draft: Draft, target: Target, after: After): void {
  const { host, intent, facts } = target;
  const rebuilding = intent === 'rebuild';
  const unfinished = facts.record !== undefined && facts.record.phase !== 'installed';
  if (!facts.unit && !unfinished && !rebuilding) {
    if (hasJoined(facts))
      draft.notices.push(
        `${host.name} has no k0s service, but ${facts.paths.dataDir} holds data. It is left as it is.`,
      );
    return;
  }
  draft.hook(target, 'reset', 'before', after);
  planUnpreparing(draft, target, false, after);
  draft.add(host.name, { kind: 'reset', rebuilding }, 'Remove k0s and its data', {
    after,
    harm: 'destroys',
    ordered: true,
    group: 'hosts',
    differences: draft.differencesOf(host.name, 'host', 'role'),
  });
  draft.hook(target, 'reset', 'after');
  if (!rebuilding) return;
  draft.continues = true;
  draft.notices.push(`${host.name} is then installed as a ${host.role}.`);
}
