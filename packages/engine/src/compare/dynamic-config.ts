import { listAt, type ValueMap, withValueAt } from '@k0sway/config';
import { compare, leaves, type Snapshot } from '@k0sway/drift';
import { CHARTS_PATH } from '../declare/charts.js';
import type { Declaration } from '../declare/declaration.js';
import { clusterWidePart, textAt } from '../declare/k0s-config.js';
import { clusterRecord } from '../declare/roster.js';
import { sameToTheApi } from '../kube/equivalent.js';
import { withinSchema } from '../kube/schema.js';
import { isOurChart } from './charts.js';
import type { ClusterDifference } from './difference.js';

/** Under dynamic configuration, the cluster's ClusterConfig object stands for most of k0s.yaml. */
export function compareDynamicConfig(declaration: Declaration): ClusterDifference[] {
  const live = declaration.live?.dynamicConfig;
  if (!declaration.dynamic || !declaration.charts || !live) return [];
  return compare({
    subject: 'dynamic-config',
    declared: wantedDynamicConfig(declaration),
    live: clusterWidePart(live),
    recorded: recordedDynamicConfig(declaration),
    partial: true,
    equivalent: sameToTheApi,
  });
}

/** The part of the live ClusterConfig that the run sets. */
export function wantedDynamicConfig(declaration: Declaration): ValueMap {
  const { config, live, scope, charts = [] } = declaration;
  const wide = withinSchema(clusterWidePart(config), live?.configSchema);
  const theirs = listAt(live?.dynamicConfig, ...CHARTS_PATH).filter((entry) => {
    const name = textAt(entry, 'name') ?? '';
    return !charts.some((chart) => chart.name === name) && !isOurChart(declaration, name);
  });
  const withTheirs =
    theirs.length > 0 ? withValueAt(wide, CHARTS_PATH, [...listAt(wide, ...CHARTS_PATH), ...theirs]) : wide;
  return scope === 'helm' ? { spec: { extensions: (withTheirs.spec as ValueMap).extensions } } : withTheirs;
}

/** The file's fields that the cluster's version of k0s does not know, and that its API drops. */
export function unknownDynamicFields({ dynamic, charts, config, live }: Declaration): string[] {
  if (!dynamic || !charts) return [];
  const wide = clusterWidePart(config);
  const known = leaves(withinSchema(wide, live?.configSchema));
  return [...leaves(wide).keys()].filter((path) => !known.has(path));
}

/** The recorded leaves that lie within the run's scope. */
export function recordedDynamicConfig(declaration: Declaration): Snapshot | undefined {
  const recorded = clusterRecord(declaration, 'dynamicConfig');
  if (!recorded || declaration.scope !== 'helm') return recorded;
  return Object.fromEntries(Object.entries(recorded).filter(([path]) => path.startsWith('spec.extensions.')));
}
