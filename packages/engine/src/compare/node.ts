import { isDeepStrictEqual } from 'node:util';
import type { Moved } from '@k0sway/drift';
import { sysctlPath, unitsAmong } from '../artifacts/node-paths.js';
import type { Target } from '../declare/declaration.js';
import { type ClusterDifference, fileMoved, movedBy } from './difference.js';

export const PREPARATION_SUBJECTS = ['module', 'sysctl', 'firewall', 'helper', 'retired-file'] as const;

/** The kernel, the firewall and our own services. Their files are compared as files. */
export function comparePreparation(target: Target): ClusterDifference[] {
  const { host, facts, aspects, managed } = target;
  if (!aspects.has('files')) return [];
  const side = sideThatMoved(target);
  const inactive = [...unitsAmong(managed).keys()].filter((unit) => !facts.node.activeUnits.includes(unit));
  const retired = (facts.record?.managed ?? []).filter((path) => !managed.includes(path));
  return [
    ...compareKernel(target, side),
    ...compareFirewall(target),
    ...inactive.map((unit) => movedBy(side)(host.name, 'helper', 'active', null, unit)),
    ...retired.map((path) => fileMoved(host.name, 'retired-file', null, 'present', path)),
  ];
}

/** Where our files are as recorded, the cluster file has not moved. */
function sideThatMoved({ facts, record, managed }: Target): Moved {
  const asRecorded = (path: string): boolean =>
    isDeepStrictEqual(facts.record?.files?.[path], record.files?.[path]);
  return facts.record && managed.every(asRecorded) ? 'host' : 'file';
}

function compareKernel({ host, facts }: Target, side: Moved): ClusterDifference[] {
  const { kernelModules = [], sysctls = {} } = host.node ?? {};
  const differs = movedBy(side);
  const differences = kernelModules
    .filter((name) => !facts.node.modules.includes(name))
    .map((name) => differs(host.name, 'module', 'loaded', null, name));
  for (const [name, value] of Object.entries(sysctls)) {
    const actual = facts.node.sysctls[sysctlPath(name)] ?? null;
    if (actual !== value.replace(/\s+/g, ' '))
      differences.push(differs(host.name, 'sysctl', value, actual, name));
  }
  return differences;
}

function compareFirewall({ host, facts, firewall }: Target): ClusterDifference[] {
  const { firewallRules: open, addedRules: added } = facts.node;
  const wanted = firewall?.rules ?? [];
  const closed = open.includes('everything') ? [] : wanted.filter((rule) => !open.includes(rule));
  const unwanted = added.filter(
    ({ backend, rule }) => backend !== firewall?.backend || !wanted.includes(rule),
  );
  const sideOf = (rule: string): Moved => (added.some((ours) => ours.rule === rule) ? 'host' : 'file');
  return [
    ...closed.map((rule) => movedBy(sideOf(rule))(host.name, 'firewall', 'open', null, rule)),
    ...unwanted.map(({ rule }) => fileMoved(host.name, 'firewall', null, 'open', rule)),
  ];
}
