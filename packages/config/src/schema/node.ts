import * as z from 'zod';
import { digests, httpUrl, line, remotePath, scalarText, secret, word } from './fields.js';
import { labelValue } from './marks.js';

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
      z.record(
        z.string().regex(/^\w[\w-]*(?:\.[\w-]+)+$/, 'is not the name of a sysctl'),
        scalarText.pipe(line),
      ),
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
