import type { KubernetesObject } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { chartInputs } from '../../declare/documents.js';
import { PATHS } from '../../kube/paths.js';
import type { Run, StepOf } from '../context.js';

const NOT_YET = /no matches for kind|\(NotFound\)/;

/** A first pass makes the namespaces and kinds that other documents need. */
async function apply(run: Run, objects: readonly KubernetesObject[], partly: boolean): Promise<void> {
  const items = objects.map(({ body }) => body.reveal());
  const stdin = new Sensitive(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  for (const tolerate of [NOT_YET, partly ? NOT_YET : undefined])
    await run.api.kubectl(['apply', '-f', '-'], { stdin, tolerate });
}

export function applyObjects(run: Run, { action }: StepOf<'apply-objects'>): Promise<void> {
  return apply(run, run.session.cluster.objects, action.partly ?? false);
}

export async function applyChartInputs(run: Run): Promise<void> {
  const inputs = chartInputs(run.session.cluster);
  // k0s would make a chart's namespace only as it installs the chart.
  const used = new Set(inputs.map(({ namespace }) => namespace));
  const namespaces = new Set(run.declaration.charts?.map(({ namespace }) => namespace));
  for (const name of [...namespaces].filter((namespace) => used.has(namespace)))
    await run.api.create(PATHS.namespaces, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  await apply(run, inputs, true);
}
