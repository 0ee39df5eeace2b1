import {
  listAt,
  parseDuration,
  parseVersion,
  type Value,
  valueAt,
  type ValueMap,
  withValueAt,
} from '@k0sway/config';
import { fingerprint } from '@k0sway/drift';
import { isSensitive, type MaybeSensitive, reveal } from '@k0sway/secrets';
import { parse } from 'yaml';
import { sha256 } from '../digest.js';
import { isReady, type KubeChart, type KubeNode } from '../kube/objects.js';
import type { ClusterFacts } from '../observe/facts.js';
import { textAt } from './k0s-config.js';

export const CHART_PREFIX = 'k0s-addon-chart-';
export const CHARTS_PATH = ['spec', 'extensions', 'helm', 'charts'];

/** An entry of `spec.extensions.helm.charts`. */
export interface Chart {
  name: string;
  chartName: string;
  namespace: string;
  version?: string;
  values: MaybeSensitive;
  order: number;
  timeoutMs?: number;
}

export function chartsOf(config: ValueMap | undefined): Chart[] {
  return listAt(config, ...CHARTS_PATH).map((entry) => {
    const values = valueAt(entry, 'values');
    const version = valueAt(entry, 'version');
    return {
      name: textAt(entry, 'name') ?? '',
      chartName: textAt(entry, 'chartname') ?? '',
      namespace: textAt(entry, 'namespace') ?? '',
      version: typeof version === 'number' ? String(version) : textAt(entry, 'version'),
      values: typeof values === 'string' || isSensitive(values) ? values : '',
      order: Number(valueAt(entry, 'order') ?? 0),
      timeoutMs: parseDuration(textAt(entry, 'timeout') ?? ''),
    };
  });
}

/** The chart that a path in k0s's configuration lies in. */
export function chartIn(path: string): string | undefined {
  return /^spec\.extensions\.helm\.charts\[([^\]]+)\]/.exec(path)?.[1];
}

export function liveChart(charts: readonly KubeChart[], name: string): KubeChart | undefined {
  return charts.find(({ metadata }) => metadata.name === CHART_PREFIX + name);
}

export function parseValues(values: MaybeSensitive): unknown {
  try {
    return parse(reveal(values), { logLevel: 'error', uniqueKeys: false }) ?? {};
  } catch {
    return reveal(values).trim();
  }
}

/** k0s reindents values, so they are compared by meaning. */
export function valuesFingerprint(values: MaybeSensitive): string {
  return fingerprint(parseValues(values));
}

export function specMatches(chart: Chart, { spec }: KubeChart): boolean {
  return (
    spec.chartName === chart.chartName &&
    spec.namespace === chart.namespace &&
    (spec.version || undefined) === chart.version &&
    valuesFingerprint(spec.values ?? '') === valuesFingerprint(chart.values)
  );
}

/** Why the release does not carry what the Chart asks for. k0s writes the values' hash on failure too. */
export function releaseProblem({ spec, status }: KubeChart): string | undefined {
  if (status?.error) return status.error;
  if (!status?.releaseName) return 'not installed yet';
  const { releaseName = '', values = '', version = '' } = spec;
  if (status.valuesHash !== sha256(releaseName + values)) return 'its values are not applied yet';
  const pinned = parseVersion(version) !== undefined || /^v?\d+\.\d+\.\d+\S*$/.test(version);
  const behind = pinned && withoutV(status.version) !== withoutV(version);
  return behind ? `still at version ${status.version}` : undefined;
}

function withoutV(version = ''): string {
  return version.replace(/^v/, '');
}

function isReconciled(chart: Chart, charts: readonly KubeChart[]): boolean {
  const live = liveChart(charts, chart.name);
  return live !== undefined && specMatches(chart, live) && releaseProblem(live) === undefined;
}

const NETWORK_CHART = /antrea|calico|canal|cilium|flannel|kube-ovn|kube-router|tigera-operator|weave-net/;

/** Whether the chart is what the nodes wait for to become Ready, as far as its name tells. */
function bringsNetwork({ name, chartName }: Chart, config: ValueMap, nodes: readonly KubeNode[]): boolean {
  const lacksNetwork = textAt(config, 'spec', 'network', 'provider') === 'custom' && !nodes.some(isReady);
  return lacksNetwork && NETWORK_CHART.test(`${name} ${chartName}`);
}

/**
 * k0s takes on all charts at once, whatever their order. So a changed chart stays as it runs, or out, until
 * each of a lower order is reconciled. The network does not wait, as no pod of theirs would run without it.
 */
export function holdBackCharts(
  config: ValueMap,
  running: ValueMap | undefined,
  { charts: live = [], nodes = [] }: Partial<ClusterFacts> = {},
): { config: ValueMap; held: string[] } {
  const charts = chartsOf(config);
  const pending = charts.filter((chart) => !isReconciled(chart, live));
  const due = Math.min(...pending.map(({ order }) => order));
  const held = pending
    .filter((chart) => chart.order > due && !bringsNetwork(chart, config, nodes))
    .map(({ name }) => name);
  if (held.length === 0) return { config, held };
  const asRunning = (name: string): Value[] =>
    listAt(running, ...CHARTS_PATH).filter((entry) => textAt(entry, 'name') === name);
  const entries = listAt(config, ...CHARTS_PATH).flatMap((entry) => {
    const name = textAt(entry, 'name') ?? '';
    return held.includes(name) ? asRunning(name) : [entry];
  });
  return { config: withValueAt(config, CHARTS_PATH, entries), held };
}
