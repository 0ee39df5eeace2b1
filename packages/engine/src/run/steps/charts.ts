import { K0swayError, reveal } from '@k0sway/secrets';
import { type Chart, CHART_PREFIX, liveChart, releaseProblem, specMatches } from '../../declare/charts.js';
import { isReady, type KubeChart, type KubeNode } from '../../kube/objects.js';
import { PATHS } from '../../kube/paths.js';
import type { Run, StepOf } from '../context.js';
import { pollUntilClear } from '../poll.js';

const CHART_KIND = { apiVersion: 'helm.k0sproject.io/v1beta1', kind: 'Chart', namespace: 'kube-system' };
const FINALIZER = 'helm.k0sproject.io/uninstall-helm-release';
/** k0s retries a failed chart at once. An error that lasts this long is not a webhook that was slow to start. */
const ERROR_PATIENCE_MS = 20_000;

const NETWORK_HINT = 'No node is Ready. If a chart brings the network, give it the lowest `order`.';

function chartsNamed({ declaration }: Run, names: readonly string[]): Chart[] {
  return declaration.charts?.filter(({ name }) => names.includes(name)) ?? [];
}

export async function repairChart(run: Run, { action }: StepOf<'repair-chart'>): Promise<void> {
  for (const { name, chartName, namespace, version, values } of chartsNamed(run, [action.chart])) {
    const spec = {
      chartName,
      releaseName: name,
      namespace,
      version: version ?? null,
      values: `\n${reveal(values)}`,
    };
    const { apiVersion, kind } = CHART_KIND;
    await run.api.create(PATHS.charts, {
      apiVersion,
      kind,
      metadata: { name: CHART_PREFIX + name, finalizers: [FINALIZER] },
      spec,
    });
    await run.api.patch({ ...CHART_KIND, name: CHART_PREFIX + name }, { spec });
  }
}

async function liveCharts({ api }: Run): Promise<KubeChart[]> {
  return (await api.get<{ items: KubeChart[] }>(PATHS.charts))?.items ?? [];
}

function chartFailure(
  reason: string,
  hint = 'Correct the chart under spec.extensions.helm and apply again.',
): K0swayError {
  return new K0swayError('chart-failed', `The chart ${reason}`, { hint });
}

export async function awaitCharts(run: Run, step: StepOf<'await-charts'>): Promise<void> {
  const charts = chartsNamed(run, step.action.charts);
  const failingSince = new Map<string, number>();
  const problemOf = (chart: Chart, all: readonly KubeChart[]): string | undefined => {
    const live = liveChart(all, chart.name);
    if (!live || !specMatches(chart, live)) return 'k0s has not taken it up yet';
    // An error is this change's own only if the status has moved since.
    const before = liveChart(run.declaration.live?.charts ?? [], chart.name);
    const stale = before && !specMatches(chart, before) && before.status?.updated === live.status?.updated;
    if (!live.status?.error || stale) failingSince.delete(chart.name);
    else if (!failingSince.has(chart.name)) failingSince.set(chart.name, Date.now());
    return releaseProblem(live);
  };
  const obstacle = async (): Promise<string | undefined> => {
    const all = await liveCharts(run);
    const reasons = charts.flatMap((chart) => {
      const problem = problemOf(chart, all);
      const reason = problem && `${chart.name} is not reconciled: ${problem}`;
      if (reason && Date.now() - (failingSince.get(chart.name) ?? Infinity) > ERROR_PATIENCE_MS)
        throw chartFailure(reason);
      return reason ?? [];
    });
    return reasons.join('; ') || undefined;
  };
  const timeoutMs = Math.max(
    run.session.cluster.options.wait.timeoutMs,
    ...charts.map((chart) => chart.timeoutMs ?? 0),
  );
  await pollUntilClear(obstacle, {
    timeoutMs,
    signal: run.signal,
    onReason: (reason) => run.progress(step, reason),
    failure: async (reason) =>
      (await lacksNetwork(run)) ? chartFailure(reason, NETWORK_HINT) : chartFailure(reason),
  });
}

/** Whether the network may be among the charts that wait their turn. */
async function lacksNetwork({ api, declaration }: Run): Promise<boolean> {
  if (declaration.heldBack.length === 0) return false;
  return !(await api.get<{ items: KubeNode[] }>(PATHS.nodes))?.items.some(isReady);
}

export async function removeChart(run: Run, { action: { chart } }: StepOf<'remove-chart'>): Promise<void> {
  // Until it has read its new configuration, k0s may put the Chart back.
  const obstacle = async (): Promise<string | undefined> => {
    const live = liveChart(await liveCharts(run), chart);
    if (live && !live.metadata.deletionTimestamp)
      await run.api.delete(`${PATHS.charts}/${CHART_PREFIX}${chart}`);
    // k0s tries for ever to uninstall a release that it never managed to install.
    if (live?.metadata.deletionTimestamp && live.status?.error && !live.status.releaseName) {
      await run.api.patch({ ...CHART_KIND, name: CHART_PREFIX + chart }, { metadata: { finalizers: null } });
    }
    return live && `${chart} is not uninstalled. ${live.status?.error ?? ''}`;
  };
  await pollUntilClear(obstacle, {
    timeoutMs: run.session.cluster.options.wait.timeoutMs,
    signal: run.signal,
    failure: chartFailure,
  });
}
