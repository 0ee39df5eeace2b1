import { posix } from 'node:path';
import * as z from 'zod';
import type { Digests, MaxUnavailable } from '../cluster.js';
import { parseDuration } from '../duration.js';

/** One line of text. */
export const line = z
  .string()
  .regex(/^[^\x00-\x1f\x7f-\x9f]+$/, 'must be one line of text, with no control characters');

/** Text that is safe as one argument of a program. */
export const word = z
  .string()
  .regex(/^(?!-)[^\x00-\x20\x7f-\xa0]+$/, 'must be one word that does not start with "-"');

/** Text that may be written as a number or a boolean. */
export const scalarText = z.union([z.string(), z.number(), z.boolean()]).transform(String);

export const remotePath = z
  .string()
  .regex(/^\/[^\x00-\x1f\x7f-\x9f]*$/, 'must be an absolute path with no control characters')
  .overwrite((path) => posix.join(path, '.'));

/** A file or folder that a reset removes. */
export const ownedPath = remotePath.refine((path) => path !== '/', 'must not be the root directory');

const SHARED_FOLDER =
  /^\/(?:(?:bin|boot|dev|etc|lib|lib64|proc|sbin|sys|var\/lib\/k0sway)(?:\/.*)?|home(?:\/[^/]+)?|media|mnt|opt|root|run|srv|tmp|usr(?:\/local)?(?:\/(?:bin|etc|include|lib|lib64|libexec|sbin|share|src))?|var(?:\/(?:backups|cache|lib|local|log|mail|opt|run|spool|tmp|www))?)$/;

/** A folder that a reset empties. */
export const ownedFolder = ownedPath.refine(
  (path) => !SHARED_FOLDER.test(path),
  'must be a folder that k0s has to itself, since a reset deletes all that is in it',
);

export const httpUrl = z
  .string()
  .regex(/^https?:\/\/(?!\/)[^\x00-\x20\x7f-\xa0]+$/, 'must be an http or https URL');

export const environmentName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'is not a valid variable name: use letters, digits and "_", and no digit first');

export const reference = z
  .strictObject({
    env: line.describe('An environment variable').optional(),
    file: line.describe('A local file').optional(),
    vault: line.describe('A key in the vault').optional(),
  })
  .refine((fields) => Object.keys(fields).length === 1, 'must have exactly one of env, file and vault');

export const secret = z.union([z.string().min(1), reference]);

/** In milliseconds. */
export const duration = z
  .string()
  .refine((text) => parseDuration(text) !== undefined, 'must be a duration with a unit, such as 90s or 5m')
  .transform((text) => parseDuration(text) ?? 0)
  .refine((milliseconds) => milliseconds <= 500 * 3_600_000, 'must be at most 500h');

export const sha256 = z
  .string()
  .regex(/^(?:sha256:)?[\da-fA-F]{64}$/, 'must be a SHA-256 digest: 64 hexadecimal digits')
  .overwrite((digest) => digest.replace('sha256:', '').toLowerCase());

const digest = sha256.optional();

export const digests = z
  .union([sha256, z.strictObject({ amd64: digest, arm64: digest, arm: digest, riscv64: digest })])
  .transform((value): Digests =>
    typeof value === 'string' ? { amd64: value, arm64: value, arm: value, riscv64: value } : value,
  );

const SHARE = 'must be a number of hosts, or a percentage from 1% to 100%';

export const maxUnavailable = z
  .union([z.int().min(1), z.string().regex(/^(?:(?:100|[1-9]\d?)%|[1-9]\d*)$/, SHARE)])
  .transform((value): MaxUnavailable => {
    const amount = parseInt(String(value), 10);
    return String(value).endsWith('%') ? { percent: amount } : { count: amount };
  });

export function oneOrList<T extends z.ZodType>(item: T): z.ZodUnion<[T, z.ZodArray<T>]> {
  return z.union([item, z.array(item)]);
}
