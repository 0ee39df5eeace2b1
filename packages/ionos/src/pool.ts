import * as z from 'zod';

const textMap = z.record(z.string(), z.string());

const lan = z.looseObject({
  id: z.int(),
  dhcp: z.boolean().optional(),
  routes: z.array(z.object({ network: z.string().optional(), gateway_ip: z.string().optional() })).optional(),
});

const properties = z.object({
  name: z.string(),
  datacenter_id: z.string(),
  cpu_family: z.string().optional(),
  cores_count: z.int(),
  ram_size: z.int(),
  availability_zone: z.string(),
  storage_type: z.string(),
  storage_size: z.int(),
  node_count: z.int(),
  k8s_version: z.string().optional(),
  maintenance_window: z.object({ day_of_the_week: z.string(), time: z.string() }).optional(),
  auto_scaling: z
    .object({ min_node_count: z.int().optional(), max_node_count: z.int().optional() })
    .optional(),
  lans: z.array(lan).optional(),
  labels: textMap.optional(),
  annotations: textMap.optional(),
  public_ips: z.array(z.string()).optional(),
  // No parameter sets these two. They are read so that a write keeps them.
  server_type: z.string().optional(),
  taints: z.array(z.unknown()).optional(),
});

/** A cluster or a data center. */
export const namedSchema = z.object({
  id: z.string(),
  properties: z.object({ name: z.string().optional() }),
});

export const poolSchema = z.looseObject({
  id: z.string(),
  metadata: z.looseObject({ state: z.string(), created_date: z.string().optional() }),
  properties: properties.loose(),
});

export type Named = z.infer<typeof namedSchema>;
/** A pool as the API reports it, with names in snake case and no nulls. */
export type NodePool = z.infer<typeof poolSchema>;
/** What can be written of a pool. */
export type Properties = z.infer<typeof properties>;
export type Lan = z.infer<typeof lan>;

export const IMMUTABLE: readonly (keyof Properties)[] = [
  'name',
  'datacenter_id',
  'cpu_family',
  'cores_count',
  'ram_size',
  'availability_zone',
  'storage_type',
  'storage_size',
];

export const WRITABLE = properties.keyof().options;

export function isLeaving({ metadata }: NodePool): boolean {
  return metadata.state === 'DESTROYING' || metadata.state === 'TERMINATED';
}

/** It will not become active by itself. */
export function isStuck(pool: NodePool): boolean {
  return isLeaving(pool) || /^(FAILED|SUSPENDED)/.test(pool.metadata.state);
}

export function titleOf({ id, properties }: Named): string {
  return `${properties.name} (${id})`;
}
