import { itemsOf, nodeAt, type Report, type YamlNode } from '@k0sway/config';
import type { ContentSource, Spec } from './schema.js';

export function checkSupport({ ignition, provisioner = {} }: Spec, node: YamlNode, report: Report): void {
  const place = nodeAt(node, ignition ? 'ignition' : 'provisioner');
  if (provisioner.platform === 'windows' || provisioner.type?.startsWith('powershell')) {
    report.error(place, 'Windows is not supported: k0sway writes cloud-config for Linux');
  } else if (ignition || provisioner.ignition || provisioner.type === 'ignition') {
    report.error(place, 'Ignition is not supported: k0sway writes cloud-config for Linux');
  }
}

/** As in k0smotron, what is ambiguous refuses a worker, and is settled by precedence for a controller. */
export function checkSources(
  spec: Spec,
  node: YamlNode,
  role: 'controller' | 'worker',
  report: Report,
): void {
  const severity = role === 'worker' ? 'error' : 'warn';
  const checkSource = (source: ContentSource | undefined, place: YamlNode): void => {
    if (!source) return;
    const message = 'give exactly one of secretRef and configMapRef';
    if (source.secretRef && source.configMapRef) report[severity](place, message);
    if (!source.secretRef && !source.configMapRef) report.error(place, message);
  };
  checkSource(spec.customUserDataRef, nodeAt(node, 'customUserDataRef'));
  checkSource(spec.provisioner?.customUserDataRef, nodeAt(node, 'provisioner', 'customUserDataRef'));
  const paths = new Set<string>();
  const places = itemsOf(nodeAt(node, 'files'));
  for (const [index, { path, content, contentFrom }] of (spec.files ?? []).entries()) {
    const place = places[index] ?? node;
    const hasBoth = Boolean(contentFrom && content);
    const hasNeither = !contentFrom && content === undefined;
    if (hasBoth || hasNeither) report[severity](place, 'a file needs exactly one of content and contentFrom');
    if (paths.has(path)) report.error(place, `${path} is listed twice`);
    paths.add(path);
    checkSource(contentFrom, nodeAt(place, 'contentFrom'));
  }
}
