import { isDeepStrictEqual } from 'node:util';
import { parseAllDocuments } from 'yaml';

export type Labels = Record<string, string>;

export interface Metadata {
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
  data?: Record<string, string>;
  stringData?: Record<string, string>;
}

export interface Condition {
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

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** RFC 7386. */
export function mergePatch<T>(target: T, patch: unknown): T {
  if (!isMap(patch)) return patch as T;
  const merged = new Map(Object.entries(isMap(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged) as T;
}

/** The merge patch that sets `wanted`, and removes what only `previous` had. */
export function patchBetween(previous: unknown, wanted: unknown): unknown {
  if (!isMap(previous) || !isMap(wanted)) return wanted;
  return Object.fromEntries<unknown>([
    ...Object.keys(previous).map((key) => [key, null] as const),
    ...Object.entries(wanted).map(([key, value]) => [key, patchBetween(previous[key], value)] as const),
  ]);
}

/** Client-side apply: notes the object in an annotation, and drops the fields that the last note had. */
export function applyPatch(live: KubeObject | undefined, wanted: KubeObject, annotation: string): KubeObject {
  const previous: unknown = JSON.parse(live?.metadata.annotations?.[annotation] ?? '{}');
  const annotations = { [annotation]: `${JSON.stringify(wanted)}\n` };
  const patch = patchBetween(previous, wanted) as KubeObject;
  return {
    ...patch,
    metadata: { ...patch.metadata, annotations: { ...patch.metadata.annotations, ...annotations } },
  };
}

export function isSame(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify([one])), JSON.parse(JSON.stringify([other])));
}

/** Understands `a`, `!a`, `a=b`, `a!=b`, `a in (b,c)` and `a notin (b,c)`, joined by commas. */
export function matchesSelector(selector: string, valueOf: (key: string) => string | undefined): boolean {
  const terms = selector.matchAll(/(!?)([\w./-]+)(?:(!=|==?)([^,]*)| +(in|notin) *\(([^)]*)\))?/g);
  return [...terms].every(([, not, key = '', comparison, value, membership, values]) => {
    const operator = comparison ?? membership;
    if (!operator) return (valueOf(key) === undefined) === Boolean(not);
    const isListed = (value ?? values ?? '').split(',').some((one) => one.trim() === valueOf(key));
    return isListed !== ['!=', 'notin'].includes(operator);
  });
}
