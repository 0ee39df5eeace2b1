import type { Departed, Target } from '../declare/declaration.js';
import { managesK0s } from '../declare/intent.js';
import { departedMember, memberOf } from '../declare/members.js';
import { isGoing, nodeNamesInUse } from '../declare/roster.js';
import { hasJoined, holdsControllerRole } from '../observe/state.js';
import { downFirst } from './controllers.js';
import type { After, Draft } from './draft.js';
import { planBringing } from './staging.js';
import type { Action } from './step.js';
import { planReset, planUnpreparing } from './teardown.js';
import { canDrain, workerWindow } from './workers.js';

/** Members that no running host stands behind go first, as each counts against the quorum. Returns the last step. */
export function planStaleMembers(draft: Draft): string | undefined {
  const { targets, departed, live } = draft.declaration;
  const emptied = targets.filter(({ facts, intent }) => intent !== 'leave' && !hasJoined(facts));
  const stale = [
    ...emptied.map((target) => ({
      name: target.host.name,
      member: memberOf(target, live?.members, targets),
    })),
    ...departed.map((host) => ({ name: host.name, member: departedMember(host, live?.members, targets) })),
  ];
  let previous: string | undefined;
  for (const { name, member } of stale) {
    if (!member) continue;
    const title = `Clear the etcd member that ${name} left behind`;
    previous = draft.add(undefined, { kind: 'leave-etcd', address: member.address }, title, {
      name,
      after: [previous],
      guards: ['quorum'],
      differences: draft.differencesOf(name, 'etcd-member'),
    });
  }
  return previous;
}

/** Takes hosts out of a cluster that lives on: workers in their window, then controllers singly. */
export function planRemovals(draft: Draft, after: After): void {
  const { targets, departed } = draft.declaration;
  const inUse = nodeNamesInUse(draft.declaration);
  const going = withinWindows(draft, targets.filter(isGoing));
  const workers = going.filter(({ facts }) => !holdsControllerRole(facts));
  const controllers = going.filter(({ facts }) => holdsControllerRole(facts)).sort(downFirst);

  const removed = workers.map((worker) => planRemoval(draft, worker, after, inUse));
  if (controllers.length > 0) {
    let previous = draft.checkpoint('workers-removed', 'Workers are removed', removed);
    for (const controller of controllers) {
      previous = planRemoval(draft, controller, [...after, previous], inUse) ?? previous;
    }
  }
  for (const host of departed) if (!inUse.has(host.nodeName)) planDeparture(draft, host, after);
}

/** A rebuilt worker is away until the next round, so each round takes only a window's worth. */
function withinWindows(draft: Draft, going: readonly Target[]): Target[] {
  const taken = new Map<string, number>();
  return going.filter((target) => {
    const { intent, state, facts } = target;
    if (intent !== 'rebuild' || state !== 'running' || holdsControllerRole(facts)) return true;
    const group = workerWindow(draft, target);
    const count = (taken.get(group) ?? 0) + 1;
    taken.set(group, count);
    return count <= (draft.capacity[group] ?? 1);
  });
}

/** Returns the host's last step. A node that is `inUse` is another host's by now. */
function planRemoval(
  draft: Draft,
  target: Target,
  after: After,
  inUse: ReadonlySet<string>,
): string | undefined {
  const { host, facts, state, intent } = target;
  if (!managesK0s(host)) {
    planUnpreparing(draft, target, { forget: true, after });
    return draft.lastOn(target);
  }
  const { live, targets } = draft.declaration;
  const controller = holdsControllerRole(facts);
  const member = hasJoined(facts) ? memberOf(target, live?.members, targets) : undefined;

  if (intent === 'rebuild') planBringing(draft, target);
  if (canDrain(draft, target)) {
    const group = controller ? undefined : workerWindow(draft, target);
    draft.add(host.name, { kind: 'drain' }, 'Drain the node', { after, harm: 'drain', group });
  }
  if (member) {
    const action: Action = { kind: 'leave-etcd', address: member.address };
    draft.add(host.name, action, 'Leave etcd', { after, harm: 'restart', guards: ['quorum'] });
  }
  if (state !== 'bare') planReset(draft, target, after);

  const node = facts.record?.nodeName ?? target.nodeName;
  const listed = draft.nodes.has(node) || (controller && (member ?? facts.unit));
  if (live && listed && !inUse.has(node)) {
    const differences = draft.differencesOf(host.name, 'node');
    draft.add(host.name, { kind: 'delete-node', node, controller }, 'Delete it from the cluster', {
      after,
      differences,
    });
  }
  return draft.lastOn(target);
}

/** A host that cannot be reached is only struck from the cluster's lists. */
function planDeparture(draft: Draft, host: Departed, after: After): void {
  const { targets, live } = draft.declaration;
  const { name, nodeName: node } = host;
  const differences = draft.differencesOf(name, 'node');
  const controller = departedMember(host, live?.members, targets) !== undefined;
  if (differences.length === 0 && !controller) return;
  draft.add(undefined, { kind: 'delete-node', node, controller }, `Delete ${node} from the cluster`, {
    name,
    after,
    differences,
    harm: 'destroys',
    ordered: true,
  });
}
