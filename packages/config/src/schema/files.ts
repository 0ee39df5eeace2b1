import * as z from 'zod';
import { line, reference, remotePath, sha256, word } from './fields.js';

const mode = z
  .union([
    z.int().min(1).max(0o7777, 'must be an octal mode such as 0644'),
    z.string().regex(/^0?[0-7]{3,4}$/, 'must be an octal mode such as 0644'),
  ])
  .transform((value) => (typeof value === 'string' ? parseInt(value, 8) : value));

export const fileSchema = z.strictObject({
  name: line.describe('A label; also the file name for data with no dst').optional(),
  src: line.describe('A local file, folder or glob, or a URL that the host fetches').optional(),
  data: z.union([z.string(), reference]).describe('The text of the file').optional(),
  dst: line.describe('The path on the host, for a single source').optional(),
  dstDir: remotePath.describe('The folder on the host').optional(),
  perm: mode.optional(),
  dirPerm: mode.describe('For folders that have to be created').optional(),
  user: word.optional(),
  group: word.optional(),
  sha256: sha256.optional(),
  restart: z.boolean().describe('Whether a change restarts k0s').optional(),
});

export type FileFields = z.output<typeof fileSchema>;
