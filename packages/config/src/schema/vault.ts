import * as z from 'zod';
import { httpUrl, line } from './fields.js';

export const vaultSchema = z.discriminatedUnion(
  'type',
  [
    z.strictObject({
      type: z.literal('age').optional(),
      path: line.default('k0sway.vault.age'),
      recipients: z
        .array(z.string().regex(/^age1[a-z\d]+$/, 'must be an age public key ("age1...")'))
        .describe('Public keys of colleagues who can open the vault too')
        .default([]),
    }),
    z.strictObject({
      type: z.literal('hashicorp'),
      address: httpUrl.describe('Default: VAULT_ADDR').optional(),
      mount: line.describe('Where the KV v2 engine is mounted').default('secret'),
      namespace: line.optional(),
    }),
    z.strictObject({
      type: z.literal('plugin'),
      name: line.describe('A kind of vault that a plugin adds'),
      settings: z.record(z.string(), z.unknown()).describe('Passed to it as they are').default({}),
    }),
  ],
  { error: 'must be age, hashicorp or plugin' },
);
