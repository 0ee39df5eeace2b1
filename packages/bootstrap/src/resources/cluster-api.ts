import * as z from 'zod';

export const CLUSTER_API_GROUP = 'cluster.x-k8s.io';
export const CLUSTER_LABEL = 'cluster.x-k8s.io/cluster-name';
export const PAUSED_ANNOTATION = 'cluster.x-k8s.io/paused';

/** What bootstrapping needs of a Cluster API Cluster, v1beta1 or v1beta2. */
export interface WorkloadCluster {
  name: string;
  namespace: string;
  uid?: string;
  paused: boolean;
  initialized: boolean;
  endpoint?: { host: string; port: number };
  /** In k0s's words. */
  network: { podCIDR?: string; serviceCIDR?: string; clusterDomain?: string };
}

/** The same of a Machine, or of a pool or deployment of them. */
export interface Owner {
  kind: string;
  name: string;
  namespace: string;
  createdAt: string;
  deleting: boolean;
  clusterName?: string;
  config?: { kind: string; name: string };
  /** As written. */
  version?: string;
  provisioned: boolean;
  hasNode: boolean;
  address?: string;
}

const text = z.string().optional();
const flag = z.boolean().optional();
const metadata = z.object({
  name: z.string(),
  namespace: z.string().default('default'),
  uid: text,
  creationTimestamp: text,
  deletionTimestamp: text,
  annotations: z.record(z.string(), z.string()).optional(),
});
const ranges = z.object({ cidrBlocks: z.array(z.string()).optional() }).optional();

export const clusterSchema = z
  .object({
    metadata,
    spec: z
      .object({
        paused: flag,
        controlPlaneEndpoint: z.object({ host: text, port: z.int().optional() }).optional(),
        clusterNetwork: z.object({ pods: ranges, services: ranges, serviceDomain: text }).optional(),
      })
      .default({}),
    status: z
      .object({
        controlPlaneReady: flag,
        initialization: z.object({ controlPlaneInitialized: flag }).optional(),
        conditions: z.array(z.object({ type: text, status: text })).optional(),
      })
      .default({}),
  })
  .transform(({ metadata: { name, namespace, uid, annotations = {} }, spec, status }): WorkloadCluster => {
    const { host, port } = spec.controlPlaneEndpoint ?? {};
    const { pods, services, serviceDomain } = spec.clusterNetwork ?? {};
    const initialized =
      status.controlPlaneReady ||
      status.initialization?.controlPlaneInitialized ||
      status.conditions?.some(({ type, status }) => type === 'ControlPlaneInitialized' && status === 'True');
    return {
      name,
      namespace,
      uid,
      paused: spec.paused === true || PAUSED_ANNOTATION in annotations,
      initialized: initialized === true,
      endpoint: host ? { host, port: port || 6443 } : undefined,
      network: {
        podCIDR: pods?.cidrBlocks?.[0],
        serviceCIDR: services?.cidrBlocks?.[0],
        clusterDomain: serviceDomain,
      },
    };
  });

const machineSpec = z.object({
  clusterName: text,
  version: text,
  bootstrap: z.object({ configRef: z.object({ kind: z.string(), name: z.string() }).optional() }).optional(),
});

export const addressesSchema = z.array(z.object({ type: z.string(), address: z.string() })).default([]);

export const ownerSchema = z
  .object({
    kind: z.string(),
    metadata,
    spec: machineSpec.extend({ template: z.object({ spec: machineSpec.optional() }).optional() }).default({}),
    status: z
      .object({
        nodeRef: z.object({ name: text }).optional(),
        infrastructureReady: flag,
        initialization: z.object({ infrastructureProvisioned: flag }).optional(),
        addresses: addressesSchema,
      })
      .prefault({}),
  })
  .transform(({ kind, metadata, spec, status }): Owner => {
    const machine = spec.template?.spec ?? spec;
    return {
      kind,
      name: metadata.name,
      namespace: metadata.namespace,
      createdAt: metadata.creationTimestamp ?? '',
      deleting: metadata.deletionTimestamp !== undefined,
      clusterName: spec.clusterName,
      config: machine.bootstrap?.configRef,
      version: machine.version,
      provisioned: Boolean(status.infrastructureReady || status.initialization?.infrastructureProvisioned),
      hasNode: Boolean(status.nodeRef?.name),
      address: firstAddress(status.addresses, ['InternalIP', 'ExternalIP']),
    };
  });

export function firstAddress(
  addresses: z.infer<typeof addressesSchema>,
  types: readonly string[],
): string | undefined {
  return types.flatMap((type) => addresses.filter((entry) => entry.type === type))[0]?.address;
}

export function httpsUrl(host: string, port: number): string {
  return `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
}
