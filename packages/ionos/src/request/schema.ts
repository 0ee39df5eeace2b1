import { fields } from '@k0sway/config';
import * as z from 'zod';
import { DAYS, TIME } from '../window.js';

const NAME = '[A-Za-z\\d](?:[\\w.-]{0,61}[A-Za-z\\d])?';
const NAME_RULE = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';
const INT32_MAX = 2 ** 31 - 1;

/** Ansible takes `'2048'` for a number and `'yes'` for a boolean, and so do we. */
function whole(least: number): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value),
    z.int().min(least).max(INT32_MAX),
  );
}

const onOff = z.preprocess((value) => z.stringbool().safeParse(value).data ?? value, z.boolean());

function distinct<T>(item: z.ZodType<T>, identify: (item: T) => unknown): z.ZodType<T[]> {
  return z
    .array(item)
    .refine((items) => new Set(items.map(identify)).size === items.length, 'has an entry twice');
}

const nameOrId = fields.line.refine(
  (text) => !text.includes('{{'),
  'holds an Ansible template; write the value, or ${VARIABLE}',
);

const metadataKey = z
  .string()
  .regex(
    new RegExp(`^(?:[a-z\\d](?:[a-z\\d.-]{0,251}[a-z\\d])?/)?${NAME}$`),
    `is not a valid key: after an optional DNS prefix and "/", use ${NAME_RULE}`,
  );

const address = z.union([z.ipv4(), z.ipv6()], 'must be an IP address');
const network = z.union([z.cidrv4(), z.cidrv6()], 'must be a network such as 10.0.0.0/24');

const lan = z.strictObject({
  id: whole(1),
  dhcp: onOff.optional(),
  routes: z.array(z.strictObject({ network, gateway_ip: address })).optional(),
});

const autoScaling = z
  .strictObject({ min_node_count: whole(0), max_node_count: whole(0) })
  .refine((bounds) => bounds.min_node_count <= bounds.max_node_count, 'has its minimum above its maximum')
  .refine(
    (bounds) => bounds.min_node_count > 0 || bounds.max_node_count === 0,
    'needs a minimum of at least 1; two zeros turn it off',
  );

export const poolParameters = z
  .strictObject({
    name: z.string().regex(new RegExp(`^${NAME}$`), `must be ${NAME_RULE}`),
    cpu_family: z.string().regex(/^[A-Z][A-Z\d_]*$/, 'must be a CPU family such as INTEL_SKYLAKE'),
    cores_count: whole(1),
    ram_size: whole(2048).refine((size) => size % 1024 === 0, 'must be a multiple of 1024 (MB)'),
    availability_zone: z.enum(['AUTO', 'ZONE_1', 'ZONE_2']),
    storage_type: z.enum(['HDD', 'SSD']),
    storage_size: whole(1),
    node_count: whole(0),
    k8s_version: z.string().regex(/^\d+\.\d+(\.\d+)?$/, 'must be a version such as 1.31.2'),
    maintenance_window: z.strictObject({
      day_of_the_week: z.enum(DAYS),
      time: z.string().regex(TIME, 'must be a time such as 03:30:00, 03:30:00Z or 03:30:00+02:00'),
    }),
    auto_scaling: autoScaling,
    lans: distinct(lan, ({ id }) => id),
    labels: z.record(metadataKey, z.string().regex(new RegExp(`^(?:${NAME})?$`), `must be ${NAME_RULE}`)),
    annotations: z.record(metadataKey, z.string()),
    public_ips: distinct(z.ipv4('must be an IPv4 address'), String),
  })
  .partial();

export const accessParameters = z
  .object({
    api_url: fields.httpUrl,
    certificate_fingerprint: z
      .string()
      .overwrite((text) => text.replace(/[:\s]/g, '').toLowerCase())
      .regex(/^([\da-f]{40}|[\da-f]{64})$/, 'must be a SHA-256 or SHA-1 fingerprint in hexadecimal'),
    username: fields.secret,
    password: fields.secret,
    token: fields.secret,
  })
  .partial();

/** Where `{ vault: KEY }` is looked up. */
const vault = z.strictObject({
  type: z.enum(['age', 'hashicorp']).default('age'),
  path: fields.line.default('k0sway.vault.age'),
  address: fields.httpUrl.optional(),
  mount: fields.line.default('secret'),
  namespace: fields.line.optional(),
});

export const parametersSchema = poolParameters.extend({
  k8s_cluster: nameOrId,
  k8s_nodepool: nameOrId.optional(),
  datacenter: nameOrId.optional(),
  state: z.enum(['present', 'update', 'absent']).default('present'),
  allow_replace: onOff.default(false),
  wait: onOff.default(true),
  wait_timeout: whole(1).default(3600),
  ...accessParameters.shape,
  vault: vault.prefault({}),
});

export type AllParameters = z.infer<typeof parametersSchema>;
export type PoolParameters = z.infer<typeof poolParameters>;
export type State = AllParameters['state'];
