import type { ClusterDifference } from '../compare/difference.js';
import { chartInputs } from '../declare/documents.js';
import { describeObject } from '../kube/identity.js';
import { awaitedCharts, planCharts, planUninstalling } from './charts.js';
import type { After, Draft } from './draft.js';
import type { BackupFacts } from './options.js';
import { planStacks } from './stacks.js';

/**
 * `api`: after these the API answers and the controllers have their configuration. `nodes`: and every node has
 * joined. Returns the steps.
 */
export function planAddOns(draft: Draft, api: After, nodes: After): string[] {
  if (draft.options.restoring) return planRestoredAddOns(draft, draft.options.restoring, api);
  const first = draft.steps.length;
  const charts = planCharts(draft, [...api, planChartInputs(draft, api)], nodes);
  const stacks = planStacks(draft, api, charts);

  const loose = looseDifferences(draft);
  if (loose.length > 0) {
    const partly = draft.declaration.heldBack.length > 0;
    if (partly) draft.announced.addOns.push('documents');
    draft.add(
      undefined,
      { kind: 'apply-objects', ...(partly && { partly }) },
      "Apply the file's other documents",
      {
        after: [...api, charts, ...stacks],
        differences: loose,
      },
    );
  }
  const { heldBack } = draft.declaration;
  if (heldBack.length > 0) {
    const cost = draft.declaration.dynamic ? '' : ' Each further order restarts the controllers.';
    draft.continues = true;
    draft.announced.addOns.push(...heldBack);
    draft.notices.push(
      `Once the charts of a lower order are reconciled, these follow: ${heldBack.join(', ')}.${cost}`,
    );
  }
  return draft.steps.slice(first).map(({ id }) => id);
}

function looseDifferences(draft: Draft): ClusterDifference[] {
  return draft.differencesOf(undefined, 'object').filter(({ item }) => !item);
}

/** Applies the documents that a chart may need, if any chart is to be awaited. A plan has one such step at most. */
export function planChartInputs(draft: Draft, api: After): string | undefined {
  const [planned] = draft.idsOf('apply-chart-inputs');
  const { cluster, stacks } = draft.declaration;
  if (planned || !stacks || draft.options.restoring || awaitedCharts(draft).length === 0) return planned;
  const inputs = chartInputs(cluster).map(describeObject);
  const differs = looseDifferences(draft).some(({ key = '' }) =>
    inputs.some((name) => key === name || key.startsWith(`${name} `)),
  );
  if (!differs) return undefined;
  const title = 'Apply the documents that the charts may need';
  return draft.add(undefined, { kind: 'apply-chart-inputs' }, title, { after: api });
}

/** What the backup holds can be compared with the file only once it runs. Its charts alone cannot wait for that. */
function planRestoredAddOns(draft: Draft, backup: BackupFacts, api: After): string[] {
  const { charts = [], stacks = [], cluster, dynamic } = draft.declaration;
  if (dynamic || charts.length + stacks.length + cluster.objects.length > 0) {
    draft.continues = true;
    draft.notices.push('Once the backup runs, its add-ons are brought to the file’s.');
  }
  // k0s uninstalls at its start what its k0s.yaml lacks, and that takes consent now.
  const dropped = dynamic ? [] : backup.charts.filter((name) => !charts.some((chart) => chart.name === name));
  return dropped.map((name) => planUninstalling(draft, name, { after: api }));
}
