import { planCharts } from './charts.js';
import type { After, Draft } from './draft.js';
import { planStacks } from './stacks.js';

/**
 * `api`: after these the API answers and the controllers have their configuration. `nodes`: and every node has
 * joined. Returns the steps.
 */
export function planAddOns(draft: Draft, api: After, nodes: After): string[] {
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
