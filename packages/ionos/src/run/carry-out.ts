import { isK0swayError, K0swayError } from '@k0sway/secrets';
import { guardUpdate } from '../plan/guards.js';
import type { Plan } from '../plan/plan.js';
import { overlay, updateBody, type Wanted } from '../plan/properties.js';
import { isLeaving, isStuck, type NodePool, titleOf } from '../pool.js';
import { poolFailed, type PoolWriter } from './writer.js';

interface Context {
  writer: PoolWriter;
  wanted: Wanted;
  /** The cluster's pools when the plan was made. */
  pools: readonly NodePool[];
  wait: boolean;
}

/** Returns the pool that is left, as it was last seen. */
export async function carryOut(plan: Plan, context: Context): Promise<NodePool | undefined> {
  const { writer, pools, wait } = context;
  switch (plan.action) {
    case 'none':
      return plan.pool && leaveAlone(plan.pool, context);
    case 'create': {
      const created = await writer.create(plan.target, pools);
      return wait ? writer.untilActive(created) : created;
    }
    case 'update':
      return update(plan.pool, context);
    case 'replace':
      return replace(plan.pool, plan.successor, context);
    case 'delete':
      await writer.delete(plan.pool);
      if (wait) await writer.untilGone(plan.pool);
      return undefined;
  }
}

/** What an earlier run began is still awaited. */
async function leaveAlone(pool: NodePool, { writer, wait }: Context): Promise<NodePool | undefined> {
  if (isLeaving(pool)) {
    if (wait && pool.metadata.state === 'DESTROYING') await writer.untilGone(pool);
    return undefined;
  }
  if (isStuck(pool)) throw poolFailed(pool, pool);
  return wait && pool.metadata.state !== 'ACTIVE' ? writer.untilActive(pool) : pool;
}

async function update(planned: NodePool, { writer, wanted, wait }: Context): Promise<NodePool> {
  // The autoscaler may have moved the count since the plan, and a stale one would remove nodes.
  const latest = await writer.reread(planned);
  const pool = wait ? await writer.untilIdle(latest) : latest;
  const target = overlay(pool.properties, wanted);
  guardUpdate(pool, target);
  const updated = await writer.update(pool, updateBody(pool.properties, target));
  return wait ? writer.untilActive(pool, pool) : updated;
}

/** It waits whatever `wait` says: the old pool goes only once the new one is active. */
async function replace(old: NodePool, successor: NodePool | undefined, context: Context): Promise<NodePool> {
  const { writer } = context;
  const created = successor ?? (await createSuccessor(old, context));
  const active = await writer.untilActive(created).catch((error: unknown) => {
    if (!isK0swayError(error)) throw error;
    throw new K0swayError(error.code, `${error.message} The old pool, ${titleOf(old)}, was kept.`, {
      kind: error.kind,
      hint: `${error.hint ?? ''} To give up the replacement, delete the new pool, ${created.id}.`.trim(),
      details: { ...error.details, id: created.id, kept: old.id },
      cause: error,
    });
  });
  await writer.delete(old);
  await writer.untilGone(old);
  return active;
}

async function createSuccessor(planned: NodePool, { writer, wanted, pools }: Context): Promise<NodePool> {
  // It inherits the autoscaler's latest count.
  const { properties } = await writer.reread(planned);
  return writer.create(overlay(properties, wanted), pools);
}
