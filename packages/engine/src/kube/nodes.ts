import { messageOf } from '@k0sway/secrets';
import type { KubeApi } from './api.js';
import type { KubeNode, Taint } from './objects.js';
import { PATHS } from './paths.js';

const CONFLICT_RETRIES = 5;

type Entries = Record<string, string | null>;

export interface NodePatch {
  metadata: { labels?: Entries; annotations?: Entries };
  spec: { unschedulable?: boolean | null; taints?: Taint[] };
}

/** Patches a node from what it is now. Resolves to false when there is no such node. */
export async function editNode(
  api: KubeApi,
  name: string,
  edit: (node: KubeNode) => NodePatch | undefined,
): Promise<boolean> {
  for (let attempt = 1; ; attempt++) {
    const node = await api.get<KubeNode>(`${PATHS.nodes}/${name}`);
    const patch = node && edit(node);
    if (!patch) return node !== undefined;
    // A list is replaced whole, so it must still be the one that was read.
    const resourceVersion = patch.spec.taints ? node.metadata.resourceVersion : undefined;
    try {
      await api.patch(
        { apiVersion: 'v1', kind: 'Node', name },
        { ...patch, metadata: { ...patch.metadata, resourceVersion } },
      );
      return true;
    } catch (error) {
      if (attempt === CONFLICT_RETRIES || !messageOf(error).includes('Conflict')) throw error;
    }
  }
}
