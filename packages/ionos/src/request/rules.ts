import { nodeAt, type Report, type YamlNode } from '@k0sway/config';
import type { Properties } from '../pool.js';
import type { AllParameters, State } from './schema.js';

const REQUIRED_WHEN_PRESENT = [
  'name',
  'datacenter',
  'cpu_family',
  'cores_count',
  'ram_size',
  'storage_type',
  'storage_size',
];

/** `get` only reads, and needs no more than a cluster. */
export type Purpose = State | 'get';

export function checkRequired(node: YamlNode, purpose: string, report: Report): void {
  const lacks = (key: string): boolean => nodeAt(node, key).content === undefined;
  if (purpose === 'present') {
    for (const key of REQUIRED_WHEN_PRESENT.filter(lacks)) report.error(node, `"${key}" is required`);
  } else if (['update', 'absent'].includes(purpose) && lacks('k8s_nodepool') && lacks('name')) {
    report.error(node, '"k8s_nodepool" is required');
  }
}

export function checkCounts(node: YamlNode, parameters: AllParameters, report: Report): void {
  const { node_count: count, auto_scaling: bounds } = parameters;
  if (count !== undefined && bounds?.max_node_count) {
    const { min_node_count: least, max_node_count: most } = bounds;
    if (count < least || count > most) {
      report.error(
        nodeAt(node, 'node_count'),
        `"node_count" must be within auto_scaling: ${least} to ${most}`,
      );
    }
  }
  const shortage = addressShortage(parameters);
  if (shortage) report.error(nodeAt(node, 'public_ips'), shortage);
}

export function addressShortage({
  public_ips = [],
  auto_scaling,
  node_count,
}: Partial<Properties>): string | undefined {
  const needed = (auto_scaling?.max_node_count || node_count || 0) + 1;
  if (public_ips.length === 0 || public_ips.length >= needed) return undefined;
  return `"public_ips" needs ${needed} addresses, one more than the most nodes, and has ${public_ips.length}`;
}
