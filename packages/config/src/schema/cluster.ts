import * as z from 'zod';
import { line } from './fields.js';
import { hostSchema } from './host.js';
import { backupsSchema } from './maintenance.js';
import { nodeSchema } from './node.js';
import { poolsSchema } from './pool.js';
import { k0sSchema } from './k0s.js';
import { stackSchema } from './manifests.js';
import { optionsSchema } from './options.js';
import { vaultSchema } from './vault.js';

export const API_VERSION = 'k0sway/v1';
export const DEFAULT_CLUSTER_NAME = 'k0s-cluster';

export const clusterSchema = z.strictObject({
  apiVersion: z.enum([API_VERSION, 'k0sctl.k0sproject.io/v1beta1']),
  kind: z.enum(['Cluster', 'cluster']),
  metadata: z
    .strictObject({
      name: line.describe("The kubeconfig's cluster and context").default(DEFAULT_CLUSTER_NAME),
      user: line.describe("The kubeconfig's user").default('admin'),
    })
    .prefault({}),
  spec: z.strictObject({
    hosts: z.array(hostSchema).min(1),
    k0s: k0sSchema.optional(),
    pools: poolsSchema.optional(),
    node: nodeSchema.describe('Preparation for every host').optional(),
    backups: backupsSchema.describe('Backups on a timer, kept on each controller').optional(),
    manifests: z.record(z.string(), stackSchema).describe('Stacks that k0s applies and prunes').optional(),
    options: optionsSchema.prefault({}),
    vault: vaultSchema.optional(),
  }),
});

/** For completion and checks in editors. */
export function clusterJsonSchema(): Record<string, unknown> {
  return {
    ...z.toJSONSchema(clusterSchema, { io: 'input', target: 'draft-7' }),
    title: 'k0sway cluster file',
    patternProperties: { '^(x-|\\.)': { description: 'Holds anchors' } },
  };
}
