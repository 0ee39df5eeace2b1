import { isController } from '@k0sway/config';
import { KubeApi } from '../kube/api.js';
import type { KubeNode, KubePod } from '../kube/objects.js';
import { PATHS } from '../kube/paths.js';
import type { ObservedHost } from '../observe/facts.js';
import { installedNodeName } from '../observe/state.js';
import type { Session } from '../session.js';

/** In a cluster that is managed elsewhere, each worker may read its own node and no more. */
export async function ownNodes(
  session: Session,
  hosts: readonly ObservedHost[],
): Promise<{ nodes: KubeNode[]; systemPods: KubePod[] }> {
  const outside = !session.cluster.hosts.some(({ role }) => isController(role));
  const joined = outside ? hosts.filter(({ facts }) => facts.kubeletServer) : [];
  const nodes = await Promise.all(
    joined.map(async ({ host, facts }) => {
      const words = ['--request-timeout=5s', 'get', '--raw', `${PATHS.nodes}/${installedNodeName(facts)}`];
      const api = new KubeApi(session, [{ host, paths: facts.paths }], 'kubelet.conf');
      const text = await api.kubectl(words, { tolerate: /./, timeoutMs: 30_000, signal: session.signal });
      return text === '' ? [] : [JSON.parse(text) as KubeNode];
    }),
  );
  return { nodes: nodes.flat(), systemPods: [] };
}
