import { parseAllDocuments } from 'yaml';

export type Labels = Record<string, string>;

interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  labels?: Labels;
  annotations?: Labels;
  finalizers?: string[];
  ownerReferences?: { apiVersion: string; kind: string; name: string; uid?: string; controller: boolean }[];
}

export interface KubeObject<Spec = unknown, Status = unknown> {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  spec?: Spec;
  status?: Status;
  type?: string;
  data?: Record<string, string>;
  stringData?: Record<string, string>;
}

interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export type Node = KubeObject<{ unschedulable?: boolean; taints?: Taint[] }, { conditions?: Condition[] }>;
export type Lease = KubeObject<{ holderIdentity: string; leaseDurationSeconds: number; renewTime: string }>;

export interface PodSpec {
  nodeName?: string;
  containers?: { name: string; image: string }[];
  tolerations?: { key?: string }[];
}
export type Pod = KubeObject<PodSpec, { phase?: string }>;

export const LEASE_NAMESPACE = 'kube-node-lease';

export function lease(name: string, holderIdentity: string, leaseDurationSeconds: number): Lease {
  const renewTime = new Date().toISOString().replace('Z', '000Z');
  return {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name, namespace: LEASE_NAMESPACE },
    spec: { holderIdentity, leaseDurationSeconds, renewTime },
  };
}

export function timestamp(ms = Date.now()): string {
  return new Date(ms).toISOString().replace(/\.\d+/, '');
}

/** The objects in YAML or JSON text, with lists flattened. */
export function parseObjects(text: string): KubeObject[] {
  return parseAllDocuments(text).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    const object = document.toJS() as (KubeObject & { items?: KubeObject[] }) | null;
    return object?.items ?? object ?? [];
  });
}
