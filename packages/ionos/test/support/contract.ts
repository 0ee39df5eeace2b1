import { z } from 'zod';

// What the Cloud API accepts, written apart from the client's own schemas.

const mutable = {
  name: z.string().optional(),
  nodeCount: z.int(),
  k8sVersion: z.string().optional(),
  maintenanceWindow: z
    .strictObject({
      dayOfTheWeek: z.enum(['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday']),
      time: z.string().regex(/^\d\d:\d\d:\d\dZ?$/),
    })
    .optional(),
  autoScaling: z.strictObject({ minNodeCount: z.int().min(1), maxNodeCount: z.int().min(1) }).optional(),
  lans: z
    .array(
      z.strictObject({
        id: z.int(),
        dhcp: z.boolean().optional(),
        routes: z.array(z.strictObject({ network: z.string(), gatewayIp: z.string() }).partial()).optional(),
      }),
    )
    .optional(),
  labels: z.record(z.string(), z.string()).optional(),
  annotations: z.record(z.string(), z.string()).optional(),
  publicIps: z.array(z.string()).optional(),
  // Newer than the published OpenAPI description.
  serverType: z.enum(['DedicatedCore', 'VCPU']).optional(),
  taints: z.array(z.unknown()).optional(),
};

export const postBody = z.strictObject({
  properties: z.strictObject({
    ...mutable,
    name: z.string(),
    datacenterId: z.string(),
    cpuFamily: z.string(),
    coresCount: z.int(),
    ramSize: z.int().min(2048).multipleOf(1024),
    availabilityZone: z.enum(['AUTO', 'ZONE_1', 'ZONE_2']),
    storageType: z.enum(['HDD', 'SSD']),
    storageSize: z.int(),
  }),
});

const autoScalingOff = z.strictObject({ minNodeCount: z.null(), maxNodeCount: z.null() });

export const putBody = z.strictObject({
  properties: z.strictObject({ ...mutable, autoScaling: mutable.autoScaling.or(autoScalingOff) }),
});

const ROUTES: [RegExp, z.ZodType][] = [
  [/^GET \/datacenters\?depth=1(&offset=\d+&limit=\d+)?$/, z.undefined()],
  [/^GET \/k8s(\/[\w-]+\/nodepools)?\?depth=1$/, z.undefined()],
  [/^(GET|DELETE) \/k8s\/[\w-]+\/nodepools\/[\w-]+$/, z.undefined()],
  [/^POST \/k8s\/[\w-]+\/nodepools$/, postBody],
  [/^PUT \/k8s\/[\w-]+\/nodepools\/[\w-]+$/, putBody],
];

export function violationOf(line: string, body: unknown, contentType: string | undefined) {
  const schema = ROUTES.find(([route]) => route.test(line))?.[1];
  if (!schema) return `no such call: ${line}`;
  if (body && contentType !== 'application/json') return `not JSON: ${line}`;
  return schema.safeParse(body).error?.message;
}
