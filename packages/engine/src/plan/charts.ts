import { type ClusterDifference, itemsOf } from '../compare/difference.js';
import { unknownDynamicFields } from '../compare/dynamic-config.js';
import { liveChart } from '../declare/charts.js';
import type { After, Draft } from './draft.js';

import { posix } from 'node:path';

/** k0s installs charts from its configuration, so most need only be awaited. Returns the step that does. */
export function planCharts(draft: Draft, api: After, nodes: After): string | undefined {
  const after = [...api, planDynamicConfig(draft, api)];
  const unknown = unknownDynamicFields(draft.declaration);
  if (unknown.length > 0)
    draft.notices.push(`This version of k0s does not know ${unknown.join(', ')}, and drops it.`);
  const declared = new Set(draft.declaration.charts?.map(({ name }) => name));
  const differences = draft.differencesOf(undefined, 'chart', 'release');
  const ofChart = (name: string): ClusterDifference[] => differences.filter(({ item }) => item === name);

  for (const name of itemsOf(differences).filter((item) => !declared.has(item)))
    planUninstalling(draft, name, { after, differences: ofChart(name) });

  const charts = awaitedCharts(draft);
  if (charts.length === 0) return undefined;
  noteEarlyCharts(draft, charts);
  const repairs = charts
    .filter((name) => ofChart(name).some(({ subject }) => subject === 'chart') && !isRewritten(draft, name))
    .map((name) => {
      const title = `Put the chart ${name} back as declared`;
      return draft.add(undefined, { kind: 'repair-chart', chart: name }, title, { name, after });
    });
  const replaced = charts.filter((name) => isReplaced(draft, name));
  return planAwaiting(draft, charts, replaced, {
    after: [...after, ...nodes, ...repairs],
    differences: differences.filter(({ item = '' }) => declared.has(item)),
  });
}

export function planAwaiting(
  draft: Draft,
  charts: readonly string[],
  replaced: readonly string[],
  placing: { after: After; differences?: ClusterDifference[] },
): string {
  const loses = replaced.map((name) => `what the release ${name} holds of its old chart`);
  return draft.add(undefined, { kind: 'await-charts', charts }, `Wait for the charts ${charts.join(', ')}`, {
    ...(loses.length > 0 && { harm: 'destroys', loses }),
    ...placing,
  });
}

/** The declared charts that are not as they should be, and whose turn has come. */
export function awaitedCharts(draft: Draft): string[] {
  const declared = new Set(draft.declaration.charts?.map(({ name }) => name));
  return itemsOf(draft.differencesOf(undefined, 'chart', 'release')).filter((item) => declared.has(item));
}

function noteEarlyCharts(draft: Draft, awaited: readonly string[]): void {
  const charts = draft.declaration.charts?.filter(({ name }) => awaited.includes(name)) ?? [];
  const due = Math.min(...charts.map(({ order }) => order));
  for (const { name } of charts.filter(({ order }) => order > due))
    draft.notices.push(
      `The chart ${name} does not wait for its order, as no node is Ready without its network.`,
    );
}

/** Helm upgrades a release to any chart, and deletes the objects that this one lacks. Another repository is no other chart. */
export function isOtherChart(one = '', other = ''): boolean {
  const stem = (name: string): string => posix.basename(name).replace(/(-v?\d+\.\d+.*)?\.tgz$|[:@].*/, '');
  return stem(one) !== stem(other);
}

function isReplaced({ declaration: { charts, live } }: Draft, name: string): boolean {
  const { spec, status } = liveChart(live?.charts ?? [], name) ?? {};
  const wanted = charts?.find((chart) => chart.name === name);
  return Boolean(status?.releaseName) && !status?.error && isOtherChart(spec?.chartName, wanted?.chartName);
}

export function planUninstalling(
  draft: Draft,
  name: string,
  placing: { after: After; differences?: readonly ClusterDifference[] },
): string {
  const title = `Uninstall the chart ${name}`;
  return draft.add(undefined, { kind: 'remove-chart', chart: name }, title, {
    ...placing,
    name,
    harm: 'destroys',
  });
}

/** A plan has one such step at most. */
export function planDynamicConfig(draft: Draft, after: After): string | undefined {
  const [planned] = draft.idsOf('update-dynamic-config');
  if (planned) return planned;
  const differences = draft.differencesOf(undefined, 'dynamic-config');
  if (differences.length === 0) return undefined;
  const title = 'Update the live cluster configuration';
  return draft.add(undefined, { kind: 'update-dynamic-config' }, title, { after, differences });
}

/** k0s rewrites a Chart only when its entry in the configuration changes. */
function isRewritten({ declaration, differences }: Draft, name: string): boolean {
  if (declaration.founder) return true;
  return differences.some(
    ({ subject, key }) => subject.endsWith('config') && key?.includes(`charts[${name}]`),
  );
}
