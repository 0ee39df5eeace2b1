import type { KubeObject, Labels, Node, Pod, PodSpec } from '../api/object.js';
import type { Store } from '../api/store.js';
import { POD_IMAGE } from '../build.js';
import { isNodeReady } from './nodes.js';

export type Workload = KubeObject<{
  replicas?: number;
  template?: { metadata?: { labels?: Labels }; spec?: PodSpec };
}>;

/** Gives Deployments and DaemonSets their pods, and places and runs every pod. */
export async function reconcilePods(store: Store): Promise<void> {
  const nodes = store.list<Node>('Node');
  const workloads = [...store.list<Workload>('Deployment'), ...store.list<Workload>('DaemonSet')];
  const wanted = workloads.flatMap((workload) => podsOf(workload, nodes));
  const idOf = ({ metadata }: Pod): string => `${metadata.namespace}/${metadata.name}`;
  const wantedIds = new Set(wanted.map(idOf));

  for (const pod of store.list<Pod>('Pod')) {
    const isSurplus = pod.metadata.ownerReferences && !wantedIds.has(idOf(pod));
    if (isSurplus || (pod.spec?.nodeName && !store.get('Node', pod.spec.nodeName))) await store.delete(pod);
  }
  for (const pod of wanted) {
    if (!store.get('Pod', pod.metadata.name, pod.metadata.namespace)) await store.upsert(pod);
  }
  for (const pod of store.list<Pod>('Pod')) {
    if ((pod.status?.phase ?? 'Pending') === 'Pending') await store.patch(pod, progressOf(pod, nodes));
  }
}

/** Names hold the generation, so that a changed workload gets new pods. */
function podsOf({ apiVersion, kind, metadata, spec }: Workload, nodes: readonly Node[]): Pod[] {
  const pod = (suffix: string | number, nodeName = spec?.template?.spec?.nodeName): Pod => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `${metadata.name}-${metadata.generation}-${suffix}`,
      namespace: metadata.namespace,
      labels: spec?.template?.metadata?.labels,
      ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }],
    },
    spec: { ...spec?.template?.spec, nodeName },
  });
  if (kind === 'DaemonSet') return nodes.map(({ metadata: { name } }) => pod(name, name));
  return Array.from({ length: spec?.replicas ?? 1 }, (_, index) => pod(index));
}

function progressOf({ spec }: Pod, nodes: readonly Node[]): object {
  const node = nodes
    .filter(isNodeReady)
    .find((candidate) =>
      spec?.nodeName ? candidate.metadata.name === spec.nodeName : admits(candidate, spec),
    );
  if (!node) {
    const unschedulable = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable' };
    return { status: { phase: 'Pending', conditions: spec?.nodeName ? [] : [unschedulable] } };
  }
  const containerStatuses = (spec?.containers ?? []).map(({ name, image }) => {
    const ready = image === POD_IMAGE || image.startsWith('quay.io/k0sproject/');
    const waiting = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}"` };
    return { name, image, ready, restartCount: 0, state: ready ? { running: {} } : { waiting } };
  });
  const runs = containerStatuses.every(({ ready }) => ready);
  const conditions = [{ type: 'Ready', status: runs ? 'True' : 'False' }];
  return {
    spec: { nodeName: node.metadata.name },
    status: { phase: runs ? 'Running' : 'Pending', conditions, containerStatuses },
  };
}

function admits({ spec }: Node, pod?: PodSpec): boolean {
  const isTolerated = (key: string): boolean =>
    pod?.tolerations?.some((one) => !one.key || one.key === key) ?? false;
  return (
    !spec?.unschedulable &&
    (spec?.taints ?? []).every(({ key, effect }) => effect === 'PreferNoSchedule' || isTolerated(key))
  );
}
