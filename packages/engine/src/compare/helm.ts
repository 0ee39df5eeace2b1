import { listAt, type ValueMap, withValueAt } from '@k0sway/config';
import { compare, snapshot, type Snapshot } from '@k0sway/drift';
import { REDACTED } from '@k0sway/secrets';
import {
  type Chart,
  CHART_PREFIX,
  CHARTS_PATH,
  liveChart,
  releaseProblem,
  valuesFingerprint,
} from '../declare/charts.js';
import type { Declaration } from '../declare/declaration.js';
import { clusterWidePart, textAt } from '../declare/k0s-config.js';
import type { KubeChart } from '../kube/objects.js';
import type { HostRecord } from '../observe/record.js';
import { about, type ClusterDifference, hostMoved } from './difference.js';
import { sameToTheApi } from './equivalent.js';
import { futureControllers } from './membership.js';

/** What concerns the whole cluster is recorded on every controller, and any one copy will do. */
export function clusterRecord<Key extends keyof HostRecord>(
  declaration: Declaration,
  key: Key,
): HostRecord[Key] | undefined {
  return futureControllers(declaration).find(({ facts }) => facts.record?.[key])?.facts.record?.[key];
}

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
function isOurs(declaration: Declaration, name: string): boolean {
  const [key = ''] = Object.keys(snapshot({ [name]: { chartname: '' } }));
  return !declaration.dynamic || clusterRecord(declaration, 'charts')?.[key] !== undefined;
}

export function compareCharts(declaration: Declaration): ClusterDifference[] {
  const { charts, live, heldBack } = declaration;
  if (!charts) return [];
  const recorded = clusterRecord(declaration, 'charts');
  const dropped = (live?.charts ?? [])
    .filter(({ metadata }) => metadata.name.startsWith(CHART_PREFIX))
    .map(({ metadata }) => metadata.name.slice(CHART_PREFIX.length))
    .filter((name) => !charts.some((chart) => chart.name === name) && !heldBack.includes(`chart ${name}`))
    .filter((name) => isOurs(declaration, name));
  return [
    ...charts
      .filter(({ name }) => !heldBack.includes(`chart ${name}`))
      .flatMap((chart) =>
        about(chart.name, compareChart(chart, liveChart(live?.charts ?? [], chart.name), recorded)),
      ),
    ...dropped.flatMap((name) =>
      about(name, [{ ...hostMoved(undefined, 'chart', null, 'installed', name), moved: 'file' }]),
    ),
  ];
}

function compareChart(
  chart: Chart,
  live: KubeChart | undefined,
  recorded: Snapshot | undefined,
): ClusterDifference[] {
  if (!live) {
    const existed = Object.keys(chartSnapshot([chart])).some((key) => recorded?.[key]);
    return [
      { ...hostMoved(undefined, 'chart', 'installed', null, chart.name), moved: existed ? 'host' : 'file' },
    ];
  }
  const { chartName = '', namespace = '', version, values = '' } = live.spec;
  const differences = compare({
    subject: 'chart',
    declared: { [chart.name]: chartForm(chart) },
    live: { [chart.name]: chartForm({ chartName, namespace, version, values }) },
    recorded,
  }).map((difference) =>
    difference.key?.endsWith('.values')
      ? { ...difference, expected: REDACTED, actual: REDACTED }
      : difference,
  );
  const problem = releaseProblem(live);
  return differences.length > 0 || !problem
    ? differences
    : [hostMoved(undefined, 'release', 'reconciled', problem, chart.name)];
}

/** The part of the live ClusterConfig that the run sets. */
export function wantedDynamicConfig(declaration: Declaration): ValueMap {
  const { config, live, scope, charts = [] } = declaration;
  const wide = clusterWidePart(config);
  const theirs = listAt(live?.dynamicConfig, ...CHARTS_PATH).filter((entry) => {
    const name = textAt(entry, 'name') ?? '';
    return !charts.some((chart) => chart.name === name) && !isOurs(declaration, name);
  });
  const withTheirs =
    theirs.length > 0 ? withValueAt(wide, CHARTS_PATH, [...listAt(wide, ...CHARTS_PATH), ...theirs]) : wide;
  return scope === 'helm' ? { spec: { extensions: (withTheirs.spec as ValueMap).extensions } } : withTheirs;
}

/** The recorded leaves that lie within the run's scope. */
export function recordedDynamicConfig(declaration: Declaration): Snapshot | undefined {
  const recorded = clusterRecord(declaration, 'dynamicConfig');
  if (!recorded || declaration.scope !== 'helm') return recorded;
  return Object.fromEntries(Object.entries(recorded).filter(([path]) => path.startsWith('spec.extensions.')));
}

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
