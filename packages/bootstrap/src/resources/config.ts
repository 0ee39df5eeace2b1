import {
  checkNode,
  type Digests,
  isValueMap,
  nodeAt,
  type Report,
  textOf,
  valueOf,
  type ValueMap,
  type YamlNode,
} from '@k0sway/config';
import * as z from 'zod';
import { type Arguments, readArguments } from './arguments.js';
import { checkSources, checkSupport } from './checks.js';
import { DIGEST_ANNOTATION, DIGEST_FORMS, parseDigests } from './digests.js';
import {
  type ConfigKind,
  type ContentSource,
  GROUP,
  type Metadata,
  metadataSchema,
  parseK0sVersion,
  type Spec,
  SPECS,
  type Tunneling,
  VERSIONS,
} from './schema.js';

/** A checked K0sControllerConfig or K0sWorkerConfig, in one spelling. */
export interface BootstrapConfig {
  apiVersion: string;
  kind: ConfigKind;
  metadata: Metadata & { namespace: string };
  /** As written, with its defaults. */
  spec: Spec;
  role: 'controller' | 'worker';
  args: Arguments;
  version?: string;
  sha256?: Digests;
  before: readonly string[];
  after: readonly string[];
  customUserData?: ContentSource;
  k0s?: ValueMap;
  /** Present when it is enabled. */
  tunneling?: Tunneling;
}

const envelope = z.strictObject({
  apiVersion: z.enum(VERSIONS.map((version) => `${GROUP}/${version}`)),
  kind: z.enum(['K0sControllerConfig', 'K0sWorkerConfig', 'K0sWorkerConfigTemplate']),
  metadata: metadataSchema,
  spec: z.unknown().optional(),
  status: z.unknown().optional(),
});
const templateSchema = envelope.extend({ spec: SPECS.K0sWorkerConfigTemplate.prefault({}) });
const configSchemas = {
  K0sControllerConfig: envelope.extend({ spec: SPECS.K0sControllerConfig.prefault({}) }),
  K0sWorkerConfig: envelope.extend({ spec: SPECS.K0sWorkerConfig.prefault({}) }),
};

/** Reads a config, or the config that a template stands for. Throws what the report then holds. */
export function readConfig(document: YamlNode, report: Report): BootstrapConfig {
  const written = textOf(nodeAt(document, 'kind'));
  const isTemplate = written === 'K0sWorkerConfigTemplate';
  const kind = written === 'K0sControllerConfig' ? written : 'K0sWorkerConfig';
  const resource = isTemplate
    ? fromTemplate(document, report)
    : checkNode(configSchemas[kind], document, report);
  if (!resource) throw report.toError();

  const { apiVersion, metadata } = resource;
  const spec: Spec = resource.spec;
  const root = isTemplate ? nodeAt(document, 'spec', 'template') : document;
  const node = nodeAt(root, 'spec');
  const role = kind === 'K0sWorkerConfig' ? 'worker' : 'controller';
  checkSupport(spec, node, report);
  checkSources(spec, node, role, report);
  const digest = metadata.annotations?.[DIGEST_ANNOTATION];
  const sha256 = digest === undefined ? undefined : parseDigests([digest]);
  if (digest !== undefined && !sha256) {
    report.error(nodeAt(root, 'metadata', 'annotations', DIGEST_ANNOTATION), `this must be ${DIGEST_FORMS}`);
  }
  const k0s = valueOf(nodeAt(node, 'k0s'));
  const args = readArguments(role, nodeAt(node, 'args'), report);
  if (report.failed) throw report.toError();
  return {
    apiVersion,
    kind,
    metadata: { ...metadata, namespace: metadata.namespace ?? 'default' },
    spec,
    role,
    args,
    version: parseK0sVersion(spec.version),
    sha256,
    before: [...(spec.preStartCommands ?? []), ...(spec.preK0sCommands ?? [])],
    after: [...(spec.postStartCommands ?? []), ...(spec.postK0sCommands ?? [])],
    customUserData: spec.provisioner?.customUserDataRef ?? spec.customUserDataRef,
    k0s: isValueMap(k0s) && Object.keys(k0s).length > 0 ? k0s : undefined,
    tunneling: spec.tunneling?.enabled ? spec.tunneling : undefined,
  };
}

function fromTemplate(
  document: YamlNode,
  report: Report,
): (Pick<BootstrapConfig, 'apiVersion' | 'spec'> & { metadata: Metadata }) | undefined {
  const resource = checkNode(templateSchema, document, report);
  if (!resource) return undefined;
  const { name, namespace } = resource.metadata;
  const { metadata, spec = SPECS.K0sWorkerConfig.parse({}) } = resource.spec.template ?? {};
  const annotations = {
    ...metadata?.annotations,
    'cluster.x-k8s.io/cloned-from-name': name,
    'cluster.x-k8s.io/cloned-from-groupkind': `${resource.kind}.${GROUP}`,
  };
  return { apiVersion: resource.apiVersion, metadata: { name, namespace, ...metadata, annotations }, spec };
}
