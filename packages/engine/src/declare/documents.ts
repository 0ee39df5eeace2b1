import type { Cluster, KubernetesObject } from '@k0sway/config';
import { groupOf } from '../kube/identity.js';

/** Kinds that start nothing by themselves, and that a chart's pods may be waiting for. By API group. */
const CHART_INPUTS: Readonly<Record<string, readonly string[]>> = {
  '': ['ConfigMap', 'Namespace', 'PersistentVolume', 'PersistentVolumeClaim', 'Secret', 'ServiceAccount'],
  'apiextensions.k8s.io': ['CustomResourceDefinition'],
  'rbac.authorization.k8s.io': ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'],
  'scheduling.k8s.io': ['PriorityClass'],
  'storage.k8s.io': ['StorageClass'],
};

/** Those of the file's other documents that go ahead of the charts. The rest may need a chart's kinds or webhooks. */
export function chartInputs({ objects }: Pick<Cluster, 'objects'>): KubernetesObject[] {
  return objects.filter((object) => CHART_INPUTS[groupOf(object)]?.includes(object.kind));
}
