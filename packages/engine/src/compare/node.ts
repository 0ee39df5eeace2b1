import { type NodeMarks, runsPods } from '@k0sway/config';
import { compare, snapshot } from '@k0sway/drift';
import type { Declaration, Target } from '../declare/declaration.js';
import { sysctlPath, unitsAmong } from '../declare/node-paths.js';
import { type KubeNode, taintKey } from '../kube/objects.js';
import { MARKS_ANNOTATION } from '../kube/paths.js';
import { type ClusterDifference, hostMoved } from './difference.js';

export const PREPARATION_SUBJECTS = ['module', 'sysctl', 'firewall', 'helper', 'retired-file'] as const;

/** The kernel, the firewall and our own services. Their files are compared as files. */
export function comparePreparation(target: Target): ClusterDifference[] {
  const { host, facts, firewall, managed } = target;
  if (!target.aspects.has('files')) return [];
  const { kernelModules = [], sysctls = {} } = host.node ?? {};
  const live = facts.node;
  const differences: ClusterDifference[] = [];
  const add = (
    subject: ClusterDifference['subject'],
    key: string,
    expected: unknown,
    actual: unknown,
    moved: 'file' | 'host',
  ): void => void differences.push({ ...hostMoved(host.name, subject, expected, actual, key), moved });
  // Where our files are as recorded, the file has not moved.
  const side =
    managed.every(
      (path) => JSON.stringify(facts.record?.files?.[path]) === JSON.stringify(target.record.files?.[path]),
    ) && facts.record
      ? 'host'
      : 'file';

  for (const name of kernelModules)
    if (!live.modules.includes(name)) add('module', name, 'loaded', null, side);
  for (const [name, value] of Object.entries(sysctls)) {
    const actual = live.sysctls[sysctlPath(name)];
    if (actual !== value.split(/\s+/).join(' ')) add('sysctl', name, value, actual ?? null, side);
  }
  for (const rule of firewall?.rules ?? []) {
    const added = live.addedRules.some((other) => other.rule === rule);
    if (!live.firewallRules.includes(rule) && !live.firewallRules.includes('everything'))
      add('firewall', rule, 'open', null, added ? 'host' : 'file');
  }
  for (const { backend, rule } of live.addedRules) {
    if (backend !== firewall?.backend || !firewall.rules.includes(rule))
      add('firewall', rule, null, 'open', 'file');
  }
  for (const unit of unitsAmong(managed).keys())
    if (!live.activeUnits.includes(unit)) add('helper', unit, 'active', null, side);
  for (const path of facts.record?.managed ?? [])
    if (!managed.includes(path)) add('retired-file', path, null, 'present', 'file');
  return differences;
}

/** The marks that we set on a node, which it carries in an annotation, with their values. */
export function ownedMarks({ metadata }: KubeNode): MarksForm {
  try {
    return JSON.parse(metadata.annotations?.[MARKS_ANNOTATION] ?? '{}') as MarksForm;
  } catch {
    return {};
  }
}

export type MarksForm = Partial<Record<keyof NodeMarks, Readonly<Record<string, string>>>>;

export function marksForm({ labels, annotations, taints }: NodeMarks): MarksForm {
  return {
    labels,
    annotations,
    taints: Object.fromEntries(taints.map((taint) => [taintKey(taint), taint.value ?? ''])),
  };
}

export function compareMarks({ targets, live, founder }: Declaration): ClusterDifference[] {
  if (!live && !founder) return [];
  const nodes = new Map(live?.nodes.map((node) => [node.metadata.name, node]));
  return targets
    .filter(
      ({ host, aspects, intent }) => runsPods(host.role) && aspects.has('service') && intent !== 'rebuild',
    )
    .flatMap(({ host, nodeName }) => {
      const node = nodes.get(nodeName);
      const { labels = {}, annotations = {} } = node?.metadata ?? {};
      return compare({
        host: host.name,
        subject: 'node-marks',
        declared: marksForm(host.marks),
        live: marksForm({ labels, annotations, taints: (node?.spec?.taints ?? []) as NodeMarks['taints'] }),
        recorded: snapshot(node && ownedMarks(node)),
        partial: true,
      });
    });
}
