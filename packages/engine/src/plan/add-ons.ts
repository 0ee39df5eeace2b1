import { planCharts, planUninstalling } from './charts.js';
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
  const charts = planCharts(draft, api, nodes);
  const stacks = planStacks(draft, api, charts);

  const loose = draft.differencesOf(undefined, 'object').filter(({ item }) => !item);
  if (loose.length > 0) {
    draft.add(undefined, { kind: 'apply-objects' }, "Apply the file's other documents", {
      after: [...api, charts, ...stacks],
      differences: loose,
    });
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
