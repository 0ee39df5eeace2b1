import type { ValueMap } from '@k0sway/config';
import { compare, type Snapshot, snapshot } from '@k0sway/drift';
import { REDACTED, type MaybeSensitive } from '@k0sway/secrets';
import {
  type Chart,
  CHART_PREFIX,
  liveChart,
  parseValues,
  releaseProblem,
  valuesFingerprint,
} from '../declare/charts.js';
import type { Declaration } from '../declare/declaration.js';
import { textAt } from '../declare/k0s-config.js';
import { clusterRecord } from '../declare/roster.js';
import type { KubeChart } from '../kube/objects.js';
import { about, type ClusterDifference, fileMoved, hostMoved, movedBy } from './difference.js';

function chartForm({ chartName, namespace, version, values }: Omit<Chart, 'name' | 'order'>): ValueMap {
  return {
    chartname: chartName,
    namespace,
    version: version || undefined,
    values: valuesFingerprint(values),
  };
}

export function chartSnapshot(charts: readonly Chart[]): Snapshot {
  return snapshot(Object.fromEntries(charts.map((chart) => [chart.name, chartForm(chart)])));
}

/** Under dynamic configuration, a chart that somebody else put in the live object is theirs. */
export function isOurChart(declaration: Declaration, name: string): boolean {
  const [key = ''] = Object.keys(snapshot({ [name]: { chartname: '' } }));
  return !declaration.dynamic || clusterRecord(declaration, 'charts')?.[key] !== undefined;
}

/** Up to 1.30, k0s makes this Chart itself for its storage extension. */
function isBuiltIn({ config }: Declaration, name: string): boolean {
  return (
    name === 'openebs' && textAt(config, 'spec', 'extensions', 'storage', 'type') === 'openebs_local_storage'
  );
}

export function compareCharts(declaration: Declaration): ClusterDifference[] {
  const { charts, heldBack } = declaration;
  if (!charts) return [];
  const live = declaration.live?.charts ?? [];
  const recorded = clusterRecord(declaration, 'charts');
  const isDue = (name: string): boolean => !heldBack.includes(`chart ${name}`);
  const due = charts.filter(({ name }) => isDue(name));
  const dropped = live
    .filter(({ metadata }) => metadata.name.startsWith(CHART_PREFIX))
    .map(({ metadata }) => metadata.name.slice(CHART_PREFIX.length))
    .filter((name) => !charts.some((chart) => chart.name === name))
    .filter((name) => isDue(name) && isOurChart(declaration, name) && !isBuiltIn(declaration, name));
  return [
    ...due.flatMap((chart) => about(chart.name, compareChart(chart, liveChart(live, chart.name), recorded))),
    ...dropped.flatMap((name) => about(name, [fileMoved(undefined, 'chart', null, 'installed', name)])),
  ];
}

function compareChart(
  chart: Chart,
  live: KubeChart | undefined,
  recorded: Snapshot | undefined,
): ClusterDifference[] {
  if (!live) {
    const existed = Object.keys(chartSnapshot([chart])).some((key) => recorded?.[key]);
    return [movedBy(existed ? 'host' : 'file')(undefined, 'chart', 'installed', null, chart.name)];
  }
  const { chartName = '', namespace = '', version, values = '' } = live.spec;
  const differences = compare({
    subject: 'chart',
    declared: { [chart.name]: chartForm(chart) },
    live: { [chart.name]: chartForm({ chartName, namespace, version, values }) },
    recorded,
  });
  if (differences.length > 0)
    return differences.flatMap((difference) => withValuesHidden(difference, chart.values, values));
  const problem = releaseProblem(live);
  return problem ? [hostMoved(undefined, 'release', 'reconciled', problem, chart.name)] : [];
}

/** Any value may be a secret, which even a digest would let anyone guess at. So only the keys are named. */
function withValuesHidden(
  difference: ClusterDifference,
  declared: MaybeSensitive,
  live: string,
): ClusterDifference[] {
  const { subject, key, moved } = difference;
  if (!key?.endsWith('.values')) return [difference];
  const inner = compare({
    subject,
    key,
    declared: parseValues(declared),
    live: parseValues(live),
    secret: true,
  });
  const hidden = inner.length > 0 ? inner : [{ ...difference, expected: REDACTED, actual: REDACTED }];
  return hidden.map((found) => ({ ...found, moved }));
}
