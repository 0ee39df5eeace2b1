import { type Client, withClient } from './api/client.js';
import type { RunOptions } from './events.js';
import { findOne, matching, notFound } from './plan/lookup.js';
import { decide, type Plan } from './plan/plan.js';
import type { Change, Wanted } from './plan/properties.js';
import type { NodePool } from './pool.js';
import type { NodePoolRequest } from './request/load.js';
import { carryOut } from './run/carry-out.js';
import { PoolWriter } from './run/writer.js';

export interface NodePoolResult {
  changed: boolean;
  /** A failure is thrown instead. */
  failed: false;
  action: Plan['action'];
  /** The pool that is left, or else the one that was deleted. */
  id?: string;
  /** As it is after the wait; in a plan, as it is now. */
  nodepool?: NodePool;
  changes: Change[];
  notes: string[];
}

export interface ApplyOptions extends RunOptions {
  /** Called before anything is written. It throws to stop. */
  approve?: (plan: NodePoolResult) => Promise<void>;
}

/** What `applyNodePool` would do. It only reads. */
export function planNodePool(request: NodePoolRequest, options: RunOptions = {}): Promise<NodePoolResult> {
  return withClient(request.access, options, async (client) => {
    const { wanted, pools } = await observe(client, request);
    const plan = decide(request, wanted, pools);
    return resultOf(plan, plan.pool);
  });
}

export function applyNodePool(request: NodePoolRequest, options: ApplyOptions = {}): Promise<NodePoolResult> {
  return withClient(request.access, options, async (client) => {
    const { cluster, wanted, pools } = await observe(client, request);
    const plan = decide(request, wanted, pools);
    if (plan.action !== 'none') await options.approve?.(resultOf(plan, plan.pool));
    const writer = new PoolWriter(client, cluster, { ...options, waitSeconds: request.waitSeconds });
    return resultOf(plan, await carryOut(plan, { writer, wanted, pools, wait: request.wait }));
  });
}

/** The pools that the request names, or all of the cluster's if it names none. */
export function getNodePools(request: NodePoolRequest, options: RunOptions = {}): Promise<NodePool[]> {
  return withClient(request.access, options, async (client) => {
    const { pools } = await observe(client, { ...request, datacenter: undefined });
    if (request.pool === undefined) return pools;
    const matches = matching(pools, request.pool);
    if (matches.length === 0) throw notFound('node pool', pools, request.pool);
    return matches;
  });
}

async function observe(
  client: Client,
  request: NodePoolRequest,
): Promise<{ cluster: string; wanted: Wanted; pools: NodePool[] }> {
  const cluster = findOne('cluster', await client.clusters(), request.cluster).id;
  const wanted: Wanted = { ...request.wanted };
  if (request.datacenter && request.state !== 'absent') {
    wanted.datacenter_id = findOne('data center', await client.datacenters(), request.datacenter).id;
  }
  return { cluster, wanted, pools: await client.pools(cluster) };
}

function resultOf({ action, pool, changes, notes }: Plan, nodepool: NodePool | undefined): NodePoolResult {
  return {
    changed: action !== 'none',
    failed: false,
    action,
    id: (nodepool ?? pool)?.id,
    nodepool,
    changes,
    notes,
  };
}
