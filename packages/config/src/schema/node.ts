import { z } from 'zod';
import { digests, httpUrl, line, remotePath, secret, word } from './fields.js';

const NAME = String.raw`[A-Za-z\d](?:[\w.-]{0,61}[A-Za-z\d])?`;
const key = z
  .string()
  .regex(
    new RegExp(String.raw`^(?:[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?/)?${NAME}$`),
    'is not a valid Kubernetes key',
  );
const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const labelValue = scalar.refine(
  (text) => new RegExp(`^(?:${NAME})?$`).test(text),
  'is not a valid label value',
);

export const marksFields = {
  labels: z.record(key, labelValue).optional(),
  annotations: z.record(key, scalar).optional(),
  taints: z
    .array(
      z.strictObject({
        key,
        value: labelValue.optional(),
        effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
      }),
    )
    .optional(),
};

const program = z.strictObject({
  version: word.optional(),
  url: httpUrl.optional(),
  path: line.describe('A local file, in place of a download').optional(),
  sha256: digests.optional(),
});

export const nodeSchema = z.strictObject({
  ensure: z
    .enum(['present', 'absent'])
    .describe('absent takes the host out of the cluster, as reset does')
    .optional(),
  manageKubelet: z.boolean().describe('false leaves k0s, modules, sysctls and the firewall alone').optional(),
  kernelModules: z
    .union([z.boolean(), z.array(z.string().regex(/^\w[\w-]*$/, 'is not the name of a module'))])
    .describe('A list adds to overlay and br_netfilter')
    .optional(),
  sysctls: z
    .union([
      z.boolean(),
      z.record(z.string().regex(/^\w[\w-]*(?:\.[\w-]+)+$/, 'is not the name of a sysctl'), scalar.pipe(line)),
    ])
    .describe('A map adds to forwarding and the bridge settings')
    .optional(),
  firewall: z
    .union([z.boolean(), z.enum(['firewalld', 'iptables', 'nftables', 'ufw'])])
    .describe('true detects the one in use')
    .optional(),
  crictl: z.union([z.boolean(), program]).optional(),
  simpleCni: z
    .union([
      z.boolean(),
      z.strictObject({ plugins: z.union([z.boolean(), program]).optional(), subnet: z.cidrv4().optional() }),
    ])
    .describe('A bridge for the pods of one node')
    .optional(),
  controlPlaneUrl: httpUrl.regex(/^https:/, 'must be an https URL').optional(),
  auth: z.enum(['bootstrap', 'token', 'cert']).optional(),
  token: secret.optional(),
  certPath: remotePath.optional(),
  caCert: remotePath.optional(),
  cert: remotePath.optional(),
  key: remotePath.optional(),
  proxy: z
    .strictObject({
      auth: z.enum(['incluster', 'token', 'cert']).default('incluster'),
      token: secret.optional(),
      cert: remotePath.optional(),
      key: remotePath.optional(),
      binary: program.optional(),
    })
    .describe('kube-proxy as a service on the node')
    .optional(),
  discoveryTag: labelValue.describe('A node label, which --tag selects').optional(),
});

export type NodeFields = z.output<typeof nodeSchema>;
export type ProgramFields = z.output<typeof program>;
