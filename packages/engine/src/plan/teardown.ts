import type { Target } from '../declare/declaration.js';
import { pathsLost } from '../declare/footprint.js';
import { managesK0s } from '../declare/intent.js';
import { isFresh, isGoing } from '../declare/roster.js';
import { hasJoined } from '../observe/state.js';
import type { After, Draft } from './draft.js';
import { planBringing } from './staging.js';

/** With the whole cluster going there is nothing to drain to, and no quorum to keep. */
export function planTeardown(draft: Draft): void {
  const going = draft.declaration.targets.filter(isGoing);
  draft.endsCluster = going.some(({ facts }) => hasJoined(facts));
  const vetted = going.filter(isFresh).map((target) => planBringing(draft, target));
  for (const target of going) {
    if (target.state === 'bare') continue;
    if (managesK0s(target.host)) planReset(draft, target, vetted);
    else planUnpreparing(draft, target, { forget: true });
  }
}

/** Takes k0s off one host. */
export function planReset(draft: Draft, target: Target, after: After): void {
  const { host, intent, facts } = target;
  const rebuilding = intent === 'rebuild';
  const unfinished = facts.record !== undefined && facts.record.phase !== 'installed';
  if (!facts.unit && !unfinished && !rebuilding) {
    const notice = `${host.name} has no k0s service, but ${facts.paths.dataDir} holds data. It is left as it is.`;
    if (hasJoined(facts)) draft.notices.push(notice);
    return;
  }
  draft.hook(target, 'reset', 'before', after);
  planUnpreparing(draft, target, { forget: false, after });
  const restored = facts.originals.length > 0 ? `, and put back ${facts.originals.join(', ')}` : '';
  draft.add(host.name, { kind: 'reset', rebuilding }, `Remove k0s and its data${restored}`, {
    after,
    harm: 'destroys',
    // To confirm a new role is not to give up the cluster's last datastore.
    ordered: !(rebuilding && draft.endsCluster && facts.datastore && target.state !== 'resetting'),
    loses: pathsLost(target),
    group: 'hosts',
    differences: draft.differencesOf(host.name, 'host', 'role'),
  });
  draft.hook(target, 'reset', 'after');
  if (!rebuilding) return;
  draft.continues = true;
  draft.announced.hosts.push(host.name);
  draft.notices.push(`${host.name} is then installed as a ${host.role}.`);
}

/** With `forget` our record goes too, as no reset follows. */
export function planUnpreparing(
  draft: Draft,
  { host, facts }: Target,
  { forget, after }: { forget: boolean; after?: After },
): void {
  const prepared = facts.record?.managed?.length || facts.node.addedRules.length;
  if (!prepared && !(forget && facts.record)) return;
  const title = 'Undo the preparation of the node';
  draft.add(host.name, { kind: 'unprepare-node', forget }, title, { after, group: 'hosts' });
}
