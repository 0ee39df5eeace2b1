import { K0swayError } from '@k0sway/secrets';
import type { KubeApi } from './api.js';
import type { KubeNode, Taint } from './objects.js';
import { PATHS } from './paths.js';

const CONFLICT_RETRIES = 5;

type Entries = Record<string, string | null>;

export interface NodePatch {
  metadata: { labels?: Entries; annotations?: Entries; resourceVersion?: string };
  spec: { unschedulable?: boolean | null; taints?: Taint[] };
}

export async function readNodes(api: KubeApi, names: readonly string[]): Promise<KubeNode[]> {
  if (names.length === 1) return [(await api.get<KubeNode>(`${PATHS.nodes}/${names.join()}`)) ?? []].flat();
  const wanted = new Set(names);
  const all = (await api.get<{ items: KubeNode[] }>(PATHS.nodes))?.items ?? [];
  return all.filter(({ metadata }) => wanted.has(metadata.name));
}

/** Patches the nodes in one command, each only if it is still as it was read. The others are read and edited again. */
export async function editNodes(
  api: KubeApi,
  lastRead: readonly KubeNode[],
  edit: (node: KubeNode) => NodePatch | undefined,
): Promise<void> {
  let nodes = lastRead;
  for (let attempt = 0; attempt < CONFLICT_RETRIES; attempt++) {
    const patches = nodes.flatMap((node) => {
      const { name, resourceVersion } = node.metadata;
      const patch = edit(node);
      return patch ? [[name, { ...patch, metadata: { ...patch.metadata, resourceVersion } }] as const] : [];
    });
    const stale = patches.length > 0 ? await api.patchNodes(new Map(patches)) : [];
    if (stale.length === 0) return;
    nodes = await readNodes(api, stale);
  }
  const names = nodes.map(({ metadata }) => metadata.name).join(', ');
  throw new K0swayError('api-failed', `Something else keeps changing the node ${names}.`, {
    hint: 'Run the command again.',
  });
}
