import * as z from 'zod';
import { line, secret, word } from './fields.js';

const optionName = z.string().regex(/^[A-Za-z][A-Za-z\d]*$/, 'is not the name of an ssh_config option');

const login = {
  address: word.describe('An IP address, a DNS name or an ssh_config alias'),
  user: word.describe('Default: from ssh_config, else root').optional(),
  port: z.int().min(1).max(65_535).describe('Default: from ssh_config, else 22').optional(),
  keyPath: line.describe('A private key, or the public half of a key in the agent').optional(),
  options: z
    .record(optionName, z.union([line, z.number(), z.boolean()]))
    .describe('ssh_config keys and their values')
    .optional(),
};

const hop = z.strictObject({
  ...login,
  privateKey: secret.describe('The text of a private key').optional(),
  passphrase: secret.describe('Opens an encrypted key').optional(),
  password: secret.describe('The login password').optional(),
  hostKey: z
    .string()
    .trim()
    .regex(
      /^(?:SHA256:[\w+/]{43}=?|[\w@.-]+ AAAA[\w+/]+=*(?: .*)?)$/,
      'must be a public key ("ssh-ed25519 AAAA...") or a fingerprint ("SHA256:...")',
    )
    .describe("Pins the host's public key")
    .optional(),
});

export type SshFields = z.output<typeof hop> & { bastion?: SshFields };

export const sshSchema: z.ZodType<SshFields> = hop.extend({ bastion: z.lazy(() => sshSchema).optional() });

const openSshSchema = z.strictObject({
  ...login,
  configPath: line.describe('An ssh_config file').optional(),
  disableMultiplexing: z.boolean().optional(),
});

export const connectionFields = {
  ssh: sshSchema.optional(),
  openSSH: openSshSchema.describe("Connect with the system's ssh program").optional(),
  localhost: z
    .union([z.boolean(), z.strictObject({ enabled: z.boolean().default(true) })])
    .describe('The host is this machine')
    .optional(),
  winRM: z
    .unknown()
    .refine(() => false, 'is not supported: k0sway manages Linux hosts over SSH')
    .describe('Not supported')
    .optional(),
  sudoPassword: secret.optional(),
};

export type OpenSshFields = z.output<typeof openSshSchema>;
