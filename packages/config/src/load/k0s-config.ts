import { isSensitive, Sensitive } from '@k0sway/secrets';
import type { Value, ValueMap } from '../cluster.js';
import { wrapKnownSecrets } from '../k0s/config.js';
import { isValueMap, mapLeaves } from '../value.js';
import {
  descendants,
  entriesOf,
  isAbsent,
  itemsOf,
  nodeAt,
  textOf,
  valueOf,
  type YamlNode,
} from '../yaml/node.js';
import type { Report } from '../yaml/report.js';
import { writeYaml } from '../yaml/write.js';
import type { Context } from './context.js';
import { isSecret, referenceOf } from './secret-reader.js';

/** Merges maps deeply. Of two values the first wins, and lists are not joined. */
export function mergeConfigs(first: YamlNode, second: YamlNode): YamlNode {
  if (isAbsent(first)) return second;
  if (![first, second].every((node) => node.content instanceof Map && !referenceOf(node))) return first;
  const content = new Map(entriesOf(first));
  for (const [key, node] of entriesOf(second)) content.set(key, mergeConfigs(nodeAt(first, key), node));
  return { ...first, content };
}

export function chartsOf(config: YamlNode): YamlNode[] {
  return itemsOf(nodeAt(config, 'spec', 'extensions', 'helm', 'charts'));
}

/** k0s's ClusterConfig with its secrets resolved and wrapped, and each chart's values as text. */
export async function readK0sConfig(root: YamlNode, context: Context): Promise<ValueMap | undefined> {
  const { secrets } = context;
  checkShape(root, context);
  const replacements = new Map<YamlNode, Value>();
  const replace = (node: YamlNode): Value | undefined => replacements.get(node);
  for (const node of descendants(root)) {
    if (isSecret(node)) replacements.set(node, (await secrets.read(node)) ?? new Sensitive(''));
  }
  for (const values of chartsOf(root).map((chart) => nodeAt(chart, 'values'))) {
    if (values.content instanceof Map && !replacements.has(values))
      replacements.set(values, writeYaml(valueOf(values, replace)));
  }
  for (const node of descendants(root)) {
    if (node.holdsSecret && typeof node.content === 'string' && node.content)
      replacements.set(node, new Sensitive(node.content));
  }
  const value = valueOf(root, replace);
  if (!isValueMap(value)) return undefined;
  const config = mapLeaves(wrapKnownSecrets(value), (leaf, path) => {
    // Of a chart's values only the secret leaves are listed, or every word in them would be hidden everywhere.
    if (isSensitive(leaf) && !path.endsWith('.values')) secrets.keep(leaf.reveal());
    return leaf ?? undefined;
  });
  return Object.keys(config).length > 0 ? config : undefined;
}

/** Checks only what k0sway itself builds on. The rest is for k0s to judge, on the host. */
function checkShape(root: YamlNode, { report }: Context): void {
  for (const path of ['spec', 'spec.api', 'spec.storage', 'spec.storage.etcd']) {
    requireShape(root, path, 'map', report);
  }
  for (const path of ['spec.api.sans', 'spec.extensions.helm.charts'])
    requireShape(root, path, 'list', report);
  const names = new Set<string>();
  for (const node of chartsOf(root).map((chart) => nodeAt(chart, 'name'))) {
    const name = textOf(node);
    if (!name) report.error(node, 'a chart needs a name');
    else if (names.has(name)) report.error(node, `chart "${name}" is listed twice`);
    else names.add(name);
  }
}

function requireShape(root: YamlNode, path: string, shape: 'map' | 'list', report: Report): void {
  const keys = path.split('.');
  const node = nodeAt(root, ...keys);
  const fits = shape === 'map' ? node.content instanceof Map : Array.isArray(node.content);
  if (!fits && !isAbsent(node)) report.error(node, `"${keys.at(-1)}" must be a ${shape}`);
}
