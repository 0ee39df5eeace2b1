import { isLeaving, type NodePool } from '../pool.js';
import type { NodePoolRequest } from '../request/load.js';
import { guardCreation, guardName, guardReplacement, guardUpdate } from './guards.js';
import { atMostOne, matchingPools } from './lookup.js';
import { type Change, changesBetween, overlay, type Wanted } from './properties.js';

type Decision =
  | { action: 'none'; pool?: NodePool }
  | { action: 'create'; pool?: undefined; target: Wanted }
  | { action: 'update' | 'delete'; pool: NodePool }
  /** `successor` is the new pool, if an earlier run has made it. */
  | { action: 'replace'; pool: NodePool; successor?: NodePool };

export type Plan = Decision & {
  changes: Change[];
  /** What was asked for and will not be done, and why. */
  notes: string[];
};

type Intent = Pick<NodePoolRequest, 'state' | 'pool' | 'allowReplace'>;

/** What to do about the cluster's pools. Throws when a safety rule says no. */
export function decide(intent: Intent, wanted: Wanted, pools: readonly NodePool[]): Plan {
  if (intent.state === 'absent')
    return planDeletion(atMostOne('node pool', matchingPools(pools, intent.pool)));
  const pool = findSubject(
    intent,
    wanted,
    pools.filter((other) => !isLeaving(other)),
  );
  if (pool) return planChange(pool, wanted, pools, intent.allowReplace);
  if (intent.state === 'update') {
    return { action: 'none', changes: [], notes: [`There is no node pool "${intent.pool}" to update.`] };
  }
  const target = overlay({}, wanted);
  guardCreation(target, pools);
  return { action: 'create', target, changes: changesBetween({}, target), notes: [] };
}

function planDeletion(pool: NodePool | undefined): Plan {
  if (!pool || isLeaving(pool)) return { action: 'none', pool, changes: [], notes: [] };
  return { action: 'delete', pool, changes: [], notes: [] };
}

/** The pool that the request is about. Halfway through a replacement two share a name, and it is the old one. */
function findSubject(intent: Intent, wanted: Wanted, pools: readonly NodePool[]): NodePool | undefined {
  let matches = matchingPools(pools, intent.pool);
  if (matches.length === 0 && intent.state === 'present') matches = matchingPools(pools, wanted.name);
  const isReplacing = intent.allowReplace && matches.length === 2;
  const old = isReplacing ? matches.find((pool) => successorOf(pool, wanted, pools)) : undefined;
  return old ?? atMostOne('node pool', matches);
}

function planChange(pool: NodePool, wanted: Wanted, pools: readonly NodePool[], allowReplace: boolean): Plan {
  const target = overlay(pool.properties, wanted);
  const changes = changesBetween(pool.properties, target);
  const shared = { pool, changes, notes: notesOn(wanted, target) };
  if (changes.length === 0) return { action: 'none', ...shared };
  if (!changes.some(({ immutable }) => immutable)) {
    guardUpdate(pool, target);
    return { action: 'update', ...shared };
  }
  guardReplacement(pool, wanted, changes, allowReplace);
  const others = pools.filter((other) => other !== pool && !isLeaving(other));
  const successor = successorOf(pool, wanted, others);
  if (!successor) {
    guardName(target.name, others);
    guardCreation(target, pools);
  }
  return { action: 'replace', successor, ...shared };
}

/** A replacement that was cut short leaves a younger pool of the same name, which is just as wanted. */
function successorOf(old: NodePool, wanted: Wanted, pools: readonly NodePool[]): NodePool | undefined {
  const changesOf = ({ properties }: NodePool): Change[] =>
    changesBetween(properties, overlay(properties, wanted));
  const birthOf = ({ metadata }: NodePool): number => Date.parse(metadata.created_date ?? '');
  if (!changesOf(old).some(({ immutable }) => immutable)) return undefined;
  return pools.find(
    (pool) =>
      pool.properties.name === old.properties.name &&
      birthOf(pool) > birthOf(old) &&
      changesOf(pool).length === 0,
  );
}

function notesOn(wanted: Wanted, target: Wanted): string[] {
  const reasons = [
    ['node_count', 'the autoscaler decides it'],
    ['k8s_version', 'that is a later patch of the same minor version'],
  ] as const;
  return reasons
    .filter(([field]) => wanted[field] !== undefined && wanted[field] !== target[field])
    .map(([field, reason]) => `${field} is ${target[field]}, not ${wanted[field]}: ${reason}.`);
}
