import { planCharts } from './charts.js';
import type { After, Draft } from './draft.js';
import { planStacks } from './stacks.js';

/**
 * `api`: after these the API answers and the controllers have their configuration. `nodes`: and every node has
 * joined. Returns the steps.
 */
export function planAddOns(draft: Draft, api: After, nodes: After): string[] {
  if (draft.options.restoring) return deferUntilRestored(draft);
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
    draft.continues = true;
    draft.notices.push(
      `Once the charts of a lower order are reconciled, these follow: ${heldBack.join(', ')}.`,
    );
  }
  return draft.steps.slice(first).map(({ id }) => id);
}

/** What the backup holds can be compared with the file only once it runs. */
function deferUntilRestored(draft: Draft): string[] {
  const { charts = [], stacks = [], cluster, dynamic } = draft.declaration;
  if (dynamic || charts.length + stacks.length + cluster.objects.length > 0) {
    draft.continues = true;
    draft.notices.push('Once the backup runs, its add-ons are brought to the file’s.');
  }
  return [];
}
