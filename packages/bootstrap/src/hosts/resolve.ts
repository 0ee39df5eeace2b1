import {
  type Cluster,
  type Diagnostic,
  type Host,
  isValueList,
  isValueMap,
  k0sConfigText,
  nodeFromObject,
  parseK0sConfig,
  Report,
  type Value,
  type YamlNode,
} from '@k0sway/config';
import { isSensitive, K0swayError, Sensitive } from '@k0sway/secrets';
import { userFiles } from '../node/files.js';
import { type BootstrapConfig, readConfig } from '../resources/config.js';
import { type Document, loadResources, Resources } from '../resources/documents.js';
import { statedTunnel } from '../tunnel/offline.js';
import type { Tunnel } from '../tunnel/settings.js';
import { foldHost, foldK0s } from './fold.js';
import { withTunnel } from './tunnel.js';

export interface ResolveOptions {
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onWarning?: (warning: Diagnostic) => void;
}

/**
 * Folds the config that each host names into that host, and into the cluster. The configs, and the
 * Secrets and ConfigMaps that they read, leave `objects`: they are not meant for the cluster's API.
 */
export async function resolveBootstrapConfigs(
  cluster: Cluster,
  options: ResolveOptions = {},
): Promise<Cluster> {
  if (!cluster.hosts.some((host) => host.bootstrap)) return cluster;
  const report = new Report();
  const inline = new Map(
    cluster.objects.map((object) => [object, nodeFromObject(object.body.reveal(), report)]),
  );
  // By file. The cluster file's own documents have none.
  const sources = new Map<string | undefined, Resources>([
    [undefined, new Resources([...inline.values()], report)],
  ]);
  const consumed = new Set<YamlNode>();
  const hosts: Host[] = [];
  const secrets = [...cluster.secrets];
  let { k0s } = cluster;
  let tunnel: Tunnel | undefined;
  for (const host of cluster.hosts) {
    if (!host.bootstrap) {
      hosts.push(host);
      continue;
    }
    const { file } = host.bootstrap;
    const resources = sources.get(file) ?? (await loadResources({ ...options, paths: [file ?? ''] }));
    sources.set(file, resources);
    const document = findConfig(resources, host.name, host.bootstrap);
    consumed.add(document.node);
    const config = withKnownSecrets(readConfig(document.node, resources.report));
    const lookup = resources.lookupIn(document.namespace, ({ node }) => consumed.add(node));
    const folded = foldHost(host, config, await userFiles(config, lookup));
    hosts.push(folded);
    k0s = foldK0s(k0s, host, config);
    tunnel =
      (await statedTunnel(config, { name: cluster.name, namespace: document.namespace }, lookup)) ?? tunnel;
    const contents = folded.files.map(({ source }) => (source.from === 'data' ? source.data : null));
    secrets.push(...sensitiveIn([contents, config.k0s ?? null, passwordOf(config)]));
  }
  const warnings = [...sources.values()].flatMap((resources) => resources.report.conclude());
  for (const warning of warnings) options.onWarning?.(warning);
  const objects = [...inline].filter(([, node]) => !consumed.has(node)).map(([object]) => object);
  const resolved = { ...cluster, hosts, k0s, objects, secrets };
  return tunnel ? withTunnel(resolved, tunnel) : resolved;
}

function findConfig(
  resources: Resources,
  host: string,
  { kind, name, file }: NonNullable<Host['bootstrap']>,
): Document {
  const [document, twin] = resources.ofKind(kind).filter((candidate) => candidate.name === name);
  if (document && !twin) return document;
  const message = `${host}: ${file ?? 'the cluster file'} has ${twin ? 'more than one' : 'no'} ${kind} "${name}".`;
  throw new K0swayError('no-config', message, { kind: 'usage', host });
}

/** Reading the k0s configuration back marks kine's source and the like as secret. */
function withKnownSecrets(config: BootstrapConfig): BootstrapConfig {
  return { ...config, k0s: config.k0s && parseK0sConfig(k0sConfigText(config.k0s).reveal()) };
}

function passwordOf({ spec }: BootstrapConfig): Sensitive | null {
  const password = /^\w+:\/\/(?:[^/:]*:)?([^/]+)@/.exec(spec.downloadURL ?? '')?.[1];
  return password ? new Sensitive(password) : null;
}

function sensitiveIn(value: Value | undefined): Sensitive[] {
  if (isSensitive(value)) return [value];
  if (isValueList(value)) return value.flatMap(sensitiveIn);
  return isValueMap(value) ? Object.values(value).flatMap(sensitiveIn) : [];
}
