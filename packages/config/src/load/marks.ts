import { DISCOVERY_LABEL, type NodeMarks } from '../node.js';

/** A host's own marks win over its pool's. A taint is known by its key and effect. */
export function mergeMarks(
  pool: Partial<NodeMarks>,
  own: Partial<NodeMarks>,
  discoveryTag: string | undefined,
): NodeMarks {
  const taints = [...(pool.taints ?? []), ...(own.taints ?? [])];
  return {
    labels: { ...pool.labels, ...own.labels, ...(discoveryTag && { [DISCOVERY_LABEL]: discoveryTag }) },
    annotations: { ...pool.annotations, ...own.annotations },
    taints: [...new Map(taints.map((taint) => [`${taint.key}:${taint.effect}`, taint])).values()],
  };
}
