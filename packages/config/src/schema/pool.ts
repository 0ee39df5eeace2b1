import * as z from 'zod';
import { digests, maxUnavailable, word } from './fields.js';
import { k0sVersion } from './k0s.js';
import { windowSchema } from './maintenance.js';
import { marksFields } from './marks.js';
import { nodeSchema } from './node.js';

export const poolSchema = z.strictObject({
  version: k0sVersion.describe("Its workers' own k0s version").optional(),
  sha256: digests.optional(),
  maxUnavailable: maxUnavailable.optional(),
  maintenanceWindow: windowSchema.optional(),
  allowReplace: z.boolean().describe('Rebuild a worker when a change needs that').default(false),
  node: nodeSchema.optional(),
  ...marksFields,
});

export const poolsSchema = z.record(word, poolSchema.nullable());
