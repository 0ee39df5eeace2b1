import type { Host, MaxUnavailable } from '@k0sway/config';
import type { Target } from '../declare/declaration.js';
import { refusal } from '../errors.js';
import { isReady } from '../kube/objects.js';
import type { Draft } from './draft.js';

/** Pods need somewhere to go, and a dead kubelet would never confirm their eviction. */
export function canDrain({ declaration, nodes }: Draft, { facts, nodeName }: Target): boolean {
  const { enabled } = declaration.cluster.options.drain;
  return enabled && facts.process !== undefined && isReady(nodes.get(nodeName)) && nodes.size > 1;
}

/** Workers go in a sliding window for each pool. Returns its group, and gives that a capacity. */
export function workerWindow(draft: Draft, { host: { pool } }: Target): string {
  const group = pool ? `workers/${pool}` : 'workers';
  draft.capacity[group] ??= roomIn(draft, pool);
  return group;
}

/** Workers that are down already take up part of the window, and so do those that did not answer. */
function roomIn({ declaration, nodes }: Draft, pool: string | undefined): number {
  const { cluster, targets, skipped } = declaration;
  const inPool = (host: Host): boolean => host.role === 'worker' && host.pool === pool && !host.reset;
  const limit = cluster.pools[pool ?? '']?.maxUnavailable ?? cluster.options.maxUnavailable;
  const silent = skipped.filter(({ host }) => inPool(host));
  const dead = silent.filter(({ selected }) => selected).map(({ host }) => host.name);
  const size = windowSize(limit, cluster.hosts.filter(inPool).length);
  if (size <= dead.length) {
    const message = `With ${dead.join(', ')} dead, maxUnavailable leaves no room to take another worker down.`;
    const cure =
      'Raise maxUnavailable, or remove the dead with `k0sway reset --host NAME --skip-unreachable`.';
    throw refusal('max-unavailable', message, cure);
  }
  const unready = targets.filter(
    ({ host, facts, nodeName }) =>
      inPool(host) && facts.process && nodes.has(nodeName) && !isReady(nodes.get(nodeName)),
  );
  return Math.max(1, size - silent.length - unready.length);
}

function windowSize(limit: MaxUnavailable, workers: number): number {
  return Math.max(1, 'count' in limit ? limit.count : Math.floor((workers * limit.percent) / 100));
}
