import * as z from 'zod';
import { line, oneOrList } from './fields.js';

export const stackSchema = z.strictObject({
  src: oneOrList(line).describe('Files, folders or globs').optional(),
  data: z.string().min(1).describe('Manifests as text').optional(),
  after: oneOrList(line).describe('Helm charts that must be reconciled first').optional(),
  release: z.boolean().describe('Stop managing the objects, and prune nothing').default(false),
});
