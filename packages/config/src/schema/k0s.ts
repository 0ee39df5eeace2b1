import * as z from 'zod';
import { parseVersion } from '../k0s/version.js';
import { digests, httpUrl, line, secret } from './fields.js';

const imageBundle = z.union([
  z.string().regex(/^release$/, 'must be "release", or a map with a path or a url'),
  z
    .strictObject({ path: line.optional(), url: httpUrl.optional(), sha256: digests.optional() })
    .refine(({ path, url }) => !path !== !url, 'must have either a path or a url'),
]);

export const k0sVersion = z
  .string()
  .refine((text) => parseVersion(text) !== undefined, 'must be a k0s version such as v1.34.3+k0s.0')
  .transform((text) => parseVersion(text)?.text);

export const k0sSchema = z.strictObject({
  version: k0sVersion.describe('Default: the running version, else the newest of the channel').optional(),
  versionChannel: z.enum(['stable', 'latest']).default('stable'),
  sha256: digests.describe("The binary's digest, or one for each architecture").optional(),
  mirror: httpUrl.describe("Stands in for the releases' base URL").optional(),
  downloadToken: secret.describe('A bearer token for downloads of k0s').optional(),
  dynamicConfig: z.boolean().default(false),
  config: z.record(z.string(), z.unknown()).describe("k0s's ClusterConfig").optional(),
  joinToken: secret.describe('Joins a file of workers to a cluster that is managed elsewhere').optional(),
  imageBundles: z.array(imageBundle).describe('Images for every host that runs pods').default([]),
});

export type K0sFields = z.output<typeof k0sSchema>;
