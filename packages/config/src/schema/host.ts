import { isIP } from 'node:net';
import * as z from 'zod';
import { connectionFields } from './connection.js';
import {
  environmentName,
  httpUrl,
  line,
  oneOrList,
  reference,
  ownedPath,
  word,
  ownedFolder,
} from './fields.js';
import { fileSchema } from './files.js';
import { marksFields } from './marks.js';
import { nodeSchema } from './node.js';

const text = z.string().regex(/^[^\0]*$/, 'must not hold a NUL character');
const ipAddress = z.string().refine((address) => isIP(address) !== 0, 'must be an IP address');

export const hostSchema = z.strictObject({
  role: z.enum(['controller', 'worker', 'controller+worker', 'single']),
  ...connectionFields,
  hostname: z
    .string()
    .regex(/^[A-Za-z\d](?:[\w.-]{0,251}[A-Za-z\d])?$/, 'must be a DNS name')
    .toLowerCase()
    .describe("The node's name")
    .optional(),
  pool: word.optional(),
  node: nodeSchema.optional(),
  ...marksFields,
  bootstrap: z
    .strictObject({
      kind: z.enum(['K0sWorkerConfig', 'K0sControllerConfig']),
      name: word,
      file: line.optional(),
    })
    .describe('A Cluster API bootstrap config to carry out on this host')
    .optional(),
  reset: z.boolean().describe('Take the host out of the cluster and wipe it').default(false),
  privateInterface: word.optional(),
  privateAddress: oneOrList(ipAddress).describe('One address, or one for each family').optional(),
  noTaints: z.boolean().describe('Let a controller+worker run any pod').default(false),
  os: z.string().describe('Ignored').optional(),
  dataDir: ownedFolder.optional(),
  kubeletRootDir: ownedFolder.optional(),
  k0sInstallPath: ownedPath
    .regex(/^[^\s"'\\%$]*$/, 'must hold no space, quote, "\\", "%" or "$": k0s cannot write a unit for it')
    .optional(),
  useExistingK0s: z.boolean().describe('Use the k0s that is on the host').default(false),
  k0sBinaryPath: line.describe('A local k0s binary to upload').optional(),
  uploadBinary: z.boolean().describe('Fetch k0s once on this machine, and upload it').default(false),
  k0sDownloadURL: httpUrl.describe('Where the host fetches k0s').optional(),
  installFlags: z.array(text.nullable()).describe('Flags for k0s install').optional(),
  environment: z
    .record(environmentName, z.union([text, z.number(), z.boolean(), z.null(), reference]))
    .describe('For the service, hooks and downloads')
    .optional(),
  files: z.array(fileSchema).default([]),
  hooks: z
    .record(z.string(), z.record(z.string(), z.array(text.nullable())))
    .describe(
      'Commands by action (connect, apply, install, upgrade, reset, backup) and stage (before, after)',
    )
    .default({}),
});

export type HostFields = z.output<typeof hostSchema>;
