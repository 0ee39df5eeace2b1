import { LEASE_NAMESPACE, type Lease, type Node } from '../api/object.js';
import type { Store } from '../api/store.js';

/** How long Kubernetes believes a node that has stopped renewing its lease. */
const GRACE_MS = 50_000;

export function isNodeReady(node: Node): boolean {
  return node.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

/** A new leader gives every node a fresh period of grace. */
export async function reconcileNodes(store: Store, leaderSince: number, now = Date.now()): Promise<void> {
  for (const node of store.list<Node>('Node')) {
    const { name, labels = {}, creationTimestamp = '' } = node.metadata;
    const renewed = store.get<Lease>('Lease', name, LEASE_NAMESPACE)?.spec?.renewTime ?? creationTimestamp;
    if (isNodeReady(node) && now - Math.max(Date.parse(renewed), leaderSince) > GRACE_MS) {
      const silent = {
        status: 'Unknown',
        reason: 'NodeStatusUnknown',
        message: 'Kubelet stopped posting node status.',
      };
      const conditions = node.status?.conditions?.map((condition) => ({ ...condition, ...silent }));
      await store.patch(node, { status: { conditions } });
    }
    const role = labels['node.k0sproject.io/role'];
    if (role && !Object.keys(labels).some((key) => key.startsWith('node-role.kubernetes.io/'))) {
      await store.patch(node, { metadata: { labels: { [`node-role.kubernetes.io/${role}`]: 'true' } } });
    }
  }
}
