import type { KubeObject } from './object.js';

export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

/** Kinds by API version. A star marks those without a namespace. */
const KINDS = {
  v1: `ConfigMap Event LimitRange *Namespace *Node *PersistentVolume PersistentVolumeClaim Pod ResourceQuota
    Secret Service ServiceAccount`,
  'apiextensions.k8s.io/v1': '*CustomResourceDefinition',
  'apps/v1': 'DaemonSet Deployment StatefulSet',
  'batch/v1': 'CronJob Job',
  'certificates.k8s.io/v1': '*CertificateSigningRequest',
  'coordination.k8s.io/v1': 'Lease',
  'networking.k8s.io/v1': 'Ingress *IngressClass NetworkPolicy',
  'policy/v1': 'PodDisruptionBudget',
  'rbac.authorization.k8s.io/v1': '*ClusterRole *ClusterRoleBinding Role RoleBinding',
  'storage.k8s.io/v1': '*StorageClass',
  'autopilot.k0sproject.io/v1beta2': '*ControlNode *Plan',
  'etcd.k0sproject.io/v1beta1': '*EtcdMember',
  'helm.k0sproject.io/v1beta1': 'Chart',
  'k0s.k0sproject.io/v1beta1': 'ClusterConfig',
};

const BUILT_IN: readonly Resource[] = Object.entries(KINDS).flatMap(([apiVersion, kinds]) =>
  kinds.split(/\s+/).map((entry) => {
    const kind = entry.replace('*', '');
    const plural = `${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s`;
    return { apiVersion, kind, plural, namespaced: kind === entry };
  }),
);

export type Definition = KubeObject<{
  group: string;
  scope: string;
  names: { kind: string; plural: string };
  versions: { name: string }[];
}>;

export function resourcesWith(definitions: readonly Definition[]): Resource[] {
  const custom = definitions.flatMap(({ spec }) =>
    (spec?.versions ?? []).map(({ name }) => ({
      apiVersion: `${spec?.group}/${name}`,
      kind: spec?.names.kind ?? '',
      plural: spec?.names.plural ?? '',
      namespaced: spec?.scope === 'Namespaced',
    })),
  );
  return [...BUILT_IN, ...custom];
}

export function groupOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.includes('/') ? apiVersion.replace(/\/.*/, '') : '';
}

/** As in `leases.coordination.k8s.io`. */
export function qualified(name: string, resource: Resource): string {
  return [name, groupOf(resource)].filter(Boolean).join('.');
}

export function resourceOf(resources: readonly Resource[], { apiVersion, kind }: KubeObject): Resource {
  const resource = resources.find((known) => known.apiVersion === apiVersion && known.kind === kind);
  if (!resource) throw new Error(`no matches for kind "${kind}" in version "${apiVersion}"`);
  return resource;
}

export function rootOf(apiVersion: string): string {
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

export function pathOf(resource: Resource, namespace?: string, name?: string): string {
  const scope = resource.namespaced && namespace ? `/namespaces/${namespace}` : '';
  return `${rootOf(resource.apiVersion)}${scope}/${resource.plural}${name ? `/${name}` : ''}`;
}
