import { type NodeMarks, runsPods } from '@k0sway/config';
import { compare, snapshot } from '@k0sway/drift';
import type { Declaration } from '../declare/declaration.js';
import { type KubeNode, taintKey } from '../kube/objects.js';
import { MARKS_ANNOTATION } from '../kube/paths.js';
import { nodesByName } from '../observe/cluster.js';
import type { ClusterDifference } from './difference.js';

/** Labels, annotations and taints, each as values by key. */
type MarksForm = Partial<Record<keyof NodeMarks, Readonly<Record<string, string>>>>;

export function marksForm({ labels, annotations, taints }: NodeMarks): MarksForm {
  return {
    labels,
    annotations,
    taints: Object.fromEntries(taints.map((taint) => [taintKey(taint), taint.value ?? ''])),
  };
}

/** The marks that we set on a node, which it carries in an annotation, with their values. */
export function ownedMarks({ metadata }: KubeNode): MarksForm {
  try {
    return JSON.parse(metadata.annotations?.[MARKS_ANNOTATION] ?? '{}') as MarksForm;
  } catch {
    return {};
  }
}

export function compareMarks({ targets, live, founder }: Declaration): ClusterDifference[] {
  if (!live && !founder) return [];
  const nodes = nodesByName(live);
  return targets
    .filter(
      ({ host, aspects, intent }) => runsPods(host.role) && aspects.has('service') && intent !== 'rebuild',
    )
    .flatMap(({ host, nodeName }) => {
      const node = nodes.get(nodeName);
      const { labels = {}, annotations = {} } = node?.metadata ?? {};
      return compare({
        host: host.name,
        subject: 'node-marks',
        declared: marksForm(host.marks),
        live: marksForm({ labels, annotations, taints: (node?.spec?.taints ?? []) as NodeMarks['taints'] }),
        recorded: snapshot(node && ownedMarks(node)),
        partial: true,
      });
    });
}
