import type { Cluster } from '../cluster.js';
import { clusterSchema } from '../schema/cluster.js';
import { checkNode, reportRepeatedKeys } from '../yaml/check.js';
import { dropAnchorHolders } from '../yaml/documents.js';
import { itemsOf, nodeAt, textOf, type YamlNode } from '../yaml/node.js';
import type { Surroundings } from './context.js';
import { type HostEntry, readHost } from './host.js';
import { checkHosts, warnAboutHosts } from './host-rules.js';
import { readK0s } from './k0s.js';
import { chartsOf, mergeConfigs } from './k0s-config.js';
import { localFiles } from './local-files.js';
import { ObjectReader } from './objects.js';
import { readOptions } from './options.js';
import { type SecretOptions, SecretReader } from './secret-reader.js';
import { readStacks } from './stacks.js';
import { readVault } from './vault.js';
import { markImplicitSecrets } from './implicit-secrets.js';

export interface ClusterDocuments {
  cluster: YamlNode;
  configs: readonly YamlNode[];
  objects: readonly YamlNode[];
}

/** Looks into every sound part before it gives up, so that one run reports all mistakes. */
export async function readCluster(
  documents: ClusterDocuments,
  surroundings: Surroundings,
  options: SecretOptions,
): Promise<Cluster> {
  const { report, directory, signal } = surroundings;
  for (const document of [documents.cluster, ...documents.configs]) {
    dropAnchorHolders(document, Object.keys(clusterSchema.shape));
  }
  for (const document of documents.configs) reportRepeatedKeys(document, report);
  const file = checkNode(clusterSchema, documents.cluster, report);
  const spec = nodeAt(documents.cluster, 'spec');
  const vault = readVault(nodeAt(spec, 'vault'), surroundings, options);
  const secrets = new SecretReader(surroundings, vault, options);
  for (const secret of markImplicitSecrets([documents.cluster, ...documents.configs], documents.objects))
    secrets.keep(secret);
  const context = { ...surroundings, secrets, files: localFiles(directory, signal) };

  const entries: HostEntry[] = [];
  for (const node of itemsOf(nodeAt(spec, 'hosts'))) {
    const entry = await readHost(node, spec, context);
    if (entry) entries.push(entry);
  }
  checkHosts(entries, spec, report);

  const config = documents.configs.reduce(mergeConfigs, nodeAt(spec, 'k0s', 'config'));
  const k0s = await readK0s(nodeAt(spec, 'k0s'), config, context);
  const charts = chartsOf(config).flatMap((chart) => textOf(nodeAt(chart, 'name')) ?? []);
  const objectReader = new ObjectReader(context);
  const stacks = await readStacks(nodeAt(spec, 'manifests'), charts, objectReader, context);
  const objects = documents.objects.flatMap((document) => objectReader.read(document));
  if (!file || !k0s || !vault) throw report.toError();

  warnAboutHosts(entries, k0s, spec, report);
  for (const document of [spec, config]) secrets.keepSecretsIn(document);
  return {
    name: file.metadata.name,
    adminUser: file.metadata.user,
    directory,
    hosts: entries.map(({ host }) => host),
    k0s: { ...k0s, dynamicConfig: k0s.dynamicConfig || entries.some((entry) => entry.dynamicConfig) },
    pools: Object.fromEntries(
      Object.entries(file.spec.pools ?? {}).map(([name, pool]) => [name, pool ?? {}]),
    ),
    stacks,
    objects,
    backups: file.spec.backups,
    options: readOptions(file.spec.options),
    vault,
    secrets: secrets.all,
  };
}
