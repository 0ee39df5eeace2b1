export const TOKEN_LABEL = 'k0sway.io/join-token';
export const STACK_LABEL = 'k0s.k0sproject.io/stack';
/** The label's value while an object is between two stacks. No stack has this name, so k0s prunes nothing by it. */
export const PARKED = 'k0sway-moving';
export const CORDON_ANNOTATION = 'k0sway.io/cordon';

export const MARKS_ANNOTATION = 'k0sway.io/marks';

const SYSTEM = '/api/v1/namespaces/kube-system';

export const PATHS = {
  nodes: '/api/v1/nodes',
  podsOn: (node: string): string =>
    `/api/v1/pods?fieldSelector=${encodeURIComponent(`spec.nodeName=${node}`)}`,
  namespaces: '/api/v1/namespaces',
  apiEndpoints: '/api/v1/namespaces/default/endpoints/kubernetes',
  systemPods: `${SYSTEM}/pods`,
  systemEvents: `${SYSTEM}/events`,
  systemSecrets: `${SYSTEM}/secrets`,
  ourTokens: `${SYSTEM}/secrets?labelSelector=${encodeURIComponent(`${TOKEN_LABEL}=run`)}`,
  pendingReleases: `/api/v1/secrets?labelSelector=${encodeURIComponent(
    'owner=helm,status in (pending-install,pending-upgrade,pending-rollback,uninstalling)',
  )}`,
  leases: (namespace: string): string => `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`,
  signingRequests: '/apis/certificates.k8s.io/v1/certificatesigningrequests',
  charts: '/apis/helm.k0sproject.io/v1beta1/namespaces/kube-system/charts',
  clusterConfig: '/apis/k0s.k0sproject.io/v1beta1/namespaces/kube-system/clusterconfigs/k0s',
  clusterConfigDefinition:
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/clusterconfigs.k0s.k0sproject.io',
  autopilotPlans: '/apis/autopilot.k0sproject.io/v1beta2/plans',
  controlNodes: '/apis/autopilot.k0sproject.io/v1beta2/controlnodes',
  etcdMembers: '/apis/etcd.k0sproject.io/v1beta1/etcdmembers',
} as const;
