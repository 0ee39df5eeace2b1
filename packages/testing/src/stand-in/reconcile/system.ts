import { timestamp, type KubeObject } from '../api/object.js';
import { mergePatch } from '../api/patch.js';
import type { Store } from '../api/store.js';
import type { ClusterSpec } from '../config.js';
import type { Workload } from './pods.js';

const NAMESPACES = ['default', 'kube-node-lease', 'kube-public', 'kube-system'];

/** k0s's own workloads, by the component that `--disable-components` would name. */
const WORKLOADS = { coredns: 'Deployment', 'metrics-server': 'Deployment', 'kube-proxy': 'DaemonSet' };

export function workerConfigName(profile: string, minor: string): string {
  return `worker-config-${profile}-${minor}`;
}

export async function createNamespaces(store: Store): Promise<void> {
  for (const name of NAMESPACES)
    await store.upsert({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
}

export async function createSystemWorkloads(store: Store, disabled: readonly string[]): Promise<void> {
  for (const [name, kind] of Object.entries(WORKLOADS)) {
    const containers = [{ name, image: `quay.io/k0sproject/${name}` }];
    const workload: Workload = {
      apiVersion: 'apps/v1',
      kind,
      metadata: { name, namespace: 'kube-system' },
      spec: {
        template: { metadata: { labels: { 'k8s-app': name } }, spec: { containers, tolerations: [{}] } },
      },
    };
    if (!disabled.includes(name)) await store.upsert(workload);
  }
}

/** The first start seeds the dynamic configuration. From then on the file's cluster-wide parts are ignored. */
export async function seedClusterConfig(
  store: Store,
  { api, storage, installConfig, ...spec }: ClusterSpec,
): Promise<void> {
  const network = { podCIDR: '10.244.0.0/16', provider: 'kuberouter', serviceCIDR: '10.96.0.0/12' };
  const seed = {
    apiVersion: 'k0s.k0sproject.io/v1beta1',
    kind: 'ClusterConfig',
    metadata: { name: 'k0s', namespace: 'kube-system' },
    spec: mergePatch({ extensions: { helm: { concurrencyLevel: 5 } }, network }, spec),
  };
  await store.update(seed, (live) => live ?? seed);
}

export function dynamicConfig(store: Store): KubeObject<ClusterSpec> | undefined {
  return store.get<KubeObject<ClusterSpec>>('ClusterConfig', 'k0s', 'kube-system');
}

/** One event for each version of the dynamic configuration. */
export async function reportClusterConfig(store: Store): Promise<void> {
  const config = dynamicConfig(store);
  if (!config) return;
  const { name, namespace, uid, resourceVersion } = config.metadata;
  const event = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `k0s.${resourceVersion}`, namespace },
    involvedObject: {
      apiVersion: config.apiVersion,
      kind: config.kind,
      name,
      namespace,
      uid,
      resourceVersion,
    },
    reason: 'SuccessfulReconcile',
    message: 'Successfully reconciled cluster config',
    type: 'Normal',
    firstTimestamp: timestamp(),
    lastTimestamp: timestamp(),
  };
  await store.update(event, (live) => live ?? event);
}
