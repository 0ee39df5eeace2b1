import { conditionOf, isReady, type KubeNode, type KubePod } from './objects.js';
import { CORDON_ANNOTATION } from './paths.js';

// k0s counts every node towards CoreDNS's replicas, wants each on a node of its own, and half of them up.

export const ALL_BUT_DNS = 'k8s-app!=kube-dns';

function replicasAmong(pods: readonly KubePod[]): KubePod[] {
  return pods.filter(
    ({ metadata, status }) =>
      metadata.labels?.['k8s-app'] === 'kube-dns' &&
      !metadata.deletionTimestamp &&
      status?.phase !== 'Failed',
  );
}

/** A replica for which no node is left, while another serves. */
export function isSpareReplica(pod: KubePod, pods: readonly KubePod[], nodes: readonly KubeNode[]): boolean {
  const { status, message = '' } = conditionOf(pod, 'PodScheduled') ?? {};
  if (status !== 'False' || !message.includes('anti-affinity')) return false;
  const replicas = replicasAmong(pods);
  const holders = new Set(replicas.map(({ spec }) => spec?.nodeName));
  // The scheduler's word may be from before a node became Ready.
  const hasPlace = nodes.some(
    (node) => isReady(node) && !holders.has(node.metadata.name) && takes(node, pod),
  );
  return (
    !hasPlace &&
    replicas.includes(pod) &&
    replicas.some((other) => conditionOf(other, 'Ready')?.status === 'True')
  );
}

/** Whether CoreDNS's budget can never let its replica leave the node, for want of others to run on. */
export function pinsDns(name: string, nodes: readonly KubeNode[], pods: readonly KubePod[]): boolean {
  const replicas = replicasAmong(pods);
  const [replica] = replicas;
  if (!replica || replicas.length < 2) return false;
  const holders = new Set(replicas.map(({ spec }) => spec?.nodeName));
  const others = nodes.filter(
    (node) =>
      node.metadata.name !== name &&
      isReady(node) &&
      (holders.has(node.metadata.name) || admits(node, replica)),
  );
  return others.length < Math.ceil(replicas.length / 2);
}

/** A cordon of ours is about to be lifted. */
function admits(node: KubeNode, pod: KubePod): boolean {
  return node.metadata.annotations?.[CORDON_ANNOTATION]?.includes('"cordoned":true') || takes(node, pod);
}

/** Of a Ready node, which is about to lose its not-ready taint if it still has that. */
function takes({ spec }: KubeNode, { spec: wanted }: KubePod): boolean {
  const barred = spec?.taints?.some(
    (taint) =>
      taint.effect !== 'PreferNoSchedule' &&
      taint.key !== 'node.kubernetes.io/not-ready' &&
      !wanted?.tolerations?.some(
        ({ key = taint.key, effect = taint.effect }) => key === taint.key && effect === taint.effect,
      ),
  );
  return !spec?.unschedulable && !barred;
}
