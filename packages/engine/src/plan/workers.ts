import type { Host, MaxUnavailable } from '@k0sway/config';
import type { Target } from '../declare/declaration.js';
import { knownAddresses } from '../declare/endpoints.js';
import { refusal } from '../errors.js';
import { isReady } from '../kube/objects.js';
import { addressIn } from '../observe/cluster.js';
import type { Draft } from './draft.js';

/** Pods need somewhere to go, and a dead kubelet would never confirm their eviction. */
export function canDrain(draft: Draft, target: Target): boolean {
  const { declaration, nodes } = draft;
  const isHeard = target.facts.process && isReady(nodes.get(target.nodeName)) && !isStranded(draft, target);
  return declaration.cluster.options.drain.enabled && nodes.size > 1 && isHeard === true;
}

/** It follows a controller that is gone. Its node reads Ready for a while yet, as does one from a backup. */
function isStranded(draft: Draft, { host, facts: { kubeletServer } }: Target): boolean {
  if (!kubeletServer || draft.differencesOf(host.name, 'api-server').length === 0) return false;
  return !draft.declaration.targets.some(
    (other) => other.facts.apiReady && knownAddresses(other).includes(addressIn(kubeletServer)),
  );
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
