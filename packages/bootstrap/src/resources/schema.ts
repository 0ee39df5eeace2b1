import { fields, parseVersion } from '@k0sway/config';
import * as z from 'zod';

export const GROUP = 'bootstrap.cluster.x-k8s.io';
export const VERSIONS = ['v1beta1', 'v1beta2'] as const;

const texts = z.array(z.string()).optional();
const textMap = z.record(z.string(), z.string()).optional();
const anyMap = z.record(z.string(), z.unknown());
const port = z.int().min(1).max(65_535);
const name = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be a Kubernetes name: lower case, digits, "-" and "."');
const commands = z
  .array(z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character'))
  .optional();

/** Go writes an unset text as an empty one. */
function emptyOr(test: (text: string) => boolean, message: string): z.ZodOptional<z.ZodString> {
  return z
    .string()
    .refine((text) => text === '' || test(text), message)
    .optional();
}

const keyReference = z.strictObject({ name, key: z.string().min(1) }).optional();
const contentSource = z.strictObject({ secretRef: keyReference, configMapRef: keyReference });

const file = z.strictObject({
  path: fields.ownedPath,
  content: z.string().optional(),
  contentFrom: contentSource.optional(),
  permissions: emptyOr((text) => /^0?[0-7]{3,4}$/.test(text), 'must be octal, such as "0644"'),
});

const tunneling = z.strictObject({
  enabled: z.boolean().default(false),
  mode: z.enum(['tunnel', 'proxy']).default('tunnel'),
  serverAddress: emptyOr((text) => /^[\w.:-]+$/.test(text), 'must be a host name or an IP address').describe(
    "Default: the address of one of the management cluster's nodes",
  ),
  serverNodePort: port.default(31_700).describe('Where the frp client connects'),
  tunnelingNodePort: port.default(31_443).describe('Where kubectl connects'),
});

const workerSpec = z.strictObject({
  args: texts.describe('Flags for `k0s install`'),
  version: emptyOr(
    (text) => parseK0sVersion(text) !== undefined,
    'must be a k0s version, such as v1.34.3+k0s.0',
  ).describe("Default: the Machine's, else the latest stable release"),
  downloadURL: emptyOr(
    (text) => /^(?:https?|oci):\/\/(?![/-])[!-~]+$/.test(text),
    'must be an http, https or oci URL',
  ).describe('Where to get k0s instead of its release'),
  preInstalledK0s: z.boolean().optional().describe('The machine has k0s already'),
  k0sInstallDir: fields.remotePath.optional().describe('The folder of the k0s binary'),
  workingDir: fields.remotePath.optional().describe('The folder of the join token and k0s.yaml'),
  files: z.array(file).optional(),
  preStartCommands: commands.describe('Shell commands to run before k0s is downloaded'),
  postStartCommands: commands.describe('Shell commands to run once k0s is up'),
  preK0sCommands: commands.describe('The v1beta2 name of preStartCommands'),
  postK0sCommands: commands.describe('The v1beta2 name of postStartCommands'),
  customUserDataRef: contentSource.optional().describe('Cloud-config to merge with the generated one'),
  useSystemHostname: z.boolean().default(false).describe('Name the node after its host, not its Machine'),
  secretMetadata: z.strictObject({ labels: textMap, annotations: textMap }).optional(),
  ignition: anyMap.optional().describe('Not supported'),
  provisioner: z
    .strictObject({
      type: z.enum(['cloud-config', 'ignition', 'powershell', 'powershell-xml']).optional(),
      platform: z.enum(['linux', 'windows']).optional(),
      customUserDataRef: contentSource.optional(),
      ignition: anyMap.optional(),
    })
    .optional()
    .describe('Only cloud-config on Linux is supported'),
});

const controllerSpec = workerSpec.extend({
  k0s: anyMap.optional().describe("k0s's ClusterConfig"),
  tunneling: tunneling.optional(),
});

const templateMetadata = z.strictObject({
  name: name.optional(),
  namespace: name.optional(),
  labels: textMap,
  annotations: textMap,
  finalizers: texts,
});

export const metadataSchema = z.object({ ...templateMetadata.shape, name, uid: z.string().optional() });

export const SPECS = {
  K0sControllerConfig: controllerSpec,
  K0sWorkerConfig: workerSpec,
  K0sWorkerConfigTemplate: z.strictObject({
    template: z
      .strictObject({ metadata: templateMetadata.optional(), spec: workerSpec.optional() })
      .optional(),
  }),
};

export const statusSchema = z.object({
  ready: z.boolean().optional(),
  dataSecretName: z.string().optional(),
  initialization: z.object({ dataSecretCreated: z.boolean().optional() }).optional(),
  conditions: z
    .array(
      z.object({
        type: z.string(),
        status: z.string(),
        lastTransitionTime: z.string().meta({ format: 'date-time' }),
        reason: z.string().optional(),
        message: z.string().optional(),
        severity: z.string().optional(),
      }),
    )
    .optional(),
});

export type ConfigKind = 'K0sControllerConfig' | 'K0sWorkerConfig';
export type Spec = z.infer<typeof controllerSpec>;
export type Metadata = z.infer<typeof metadataSchema>;
export type Status = z.infer<typeof statusSchema>;
export type ContentSource = z.infer<typeof contentSource>;
export type Tunneling = z.infer<typeof tunneling>;

/** Labels and image tags cannot hold a `+`, so Cluster API files also write `-k0s.0`. */
export function parseK0sVersion(text = ''): string | undefined {
  return parseVersion(text.replace('-k0s.', '+k0s.'))?.text;
}
