import { isDeepStrictEqual } from 'node:util';
import type { NodeMarks } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import pMap from 'p-map';
import { marksForm, ownedMarks } from '../../compare/marks.js';
import { editNodes, type NodePatch, readNodes } from '../../kube/nodes.js';
import { type KubeNode, taintKey } from '../../kube/objects.js';
import { MARKS_ANNOTATION } from '../../kube/paths.js';
import type { Run, StepOf } from '../context.js';
import { pollUntilClear } from '../poll.js';

const CALLS_AT_ONCE = 4;
const NODES_IN_A_CALL = 100;
/** Groups the nodes whose taints change. Any other group is named by the patch that its nodes share. */
const TAINTS = 'taints';

export function waitForNodes(run: Run, obstacle: () => Promise<string | undefined>): Promise<void> {
  return pollUntilClear(obstacle, {
    timeoutMs: run.session.cluster.options.wait.timeoutMs,
    signal: run.signal,
    failure: (reason) =>
      new K0swayError('node-not-ready', `${reason}.`, { hint: 'The log of k0s on the host says why.' }),
  });
}

/** Through the API, which may set labels that a kubelet may not. Each node is marked as soon as it has registered. */
export function markNodes(run: Run, { action }: StepOf<'mark-nodes'>): Promise<void> {
  const { api } = run;
  const left = new Map(
    action.hosts.map((name) => run.target(name)).map(({ nodeName, host }) => [nodeName, host.marks]),
  );
  const edit = (node: KubeNode): NodePatch | undefined => {
    const marks = left.get(node.metadata.name);
    return marks && patchFor(node, marks);
  };
  // Taints are a list that others write too, so each node's is replaced only if it is still the one that was read.
  const mark = (patch: string, nodes: readonly KubeNode[]): Promise<void> =>
    patch === TAINTS
      ? editNodes(api, nodes, edit)
      : api.patch(
          { apiVersion: 'v1', kind: 'Node', name: nodes.map(({ metadata }) => metadata.name) },
          JSON.parse(patch) as NodePatch,
        );
  return waitForNodes(run, async () => {
    const due = await readNodes(api, [...left.keys()]);
    const alike = Map.groupBy(due, (node) => (edit(node)?.spec.taints ? TAINTS : JSON.stringify(edit(node))));
    const batches = [...alike].flatMap(([patch, nodes]) =>
      inBatches(nodes).map((batch) => ({ patch, batch })),
    );
    await pMap(batches, ({ patch, batch }) => mark(patch, batch), { concurrency: CALLS_AT_ONCE });
    for (const { metadata } of due) left.delete(metadata.name);
    return left.size > 0 ? `${[...left.keys()].slice(0, 5).join(', ')} did not register` : undefined;
  });
}

function inBatches(nodes: readonly KubeNode[]): KubeNode[][] {
  return [...Map.groupBy(nodes, (_, index) => Math.floor(index / NODES_IN_A_CALL)).values()];
}

/** Only marks that we set are ever removed. */
function patchFor(node: KubeNode, marks: NodeMarks): NodePatch {
  const owned = ownedMarks(node);
  const dropped = (part: 'labels' | 'annotations'): Record<string, null> =>
    Object.fromEntries(Object.keys(owned[part] ?? {}).map((key) => [key, null]));
  const ours = new Set([...Object.keys(owned.taints ?? {}), ...marks.taints.map(taintKey)]);
  const present = node.spec?.taints ?? [];
  const standing = marksForm({
    ...marks,
    taints: present.filter((taint) => ours.has(taintKey(taint))) as NodeMarks['taints'],
  });
  const taints = [...present.filter((taint) => !ours.has(taintKey(taint))), ...marks.taints];
  return {
    metadata: {
      labels: { ...dropped('labels'), ...marks.labels },
      annotations: {
        ...dropped('annotations'),
        ...marks.annotations,
        [MARKS_ANNOTATION]: JSON.stringify(marksForm(marks)),
      },
    },
    spec: isDeepStrictEqual(standing.taints, marksForm(marks).taints) ? {} : { taints },
  };
}
