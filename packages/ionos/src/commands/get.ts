import type { NodePool } from '../index.js';
import { NodePoolCommand } from './base.js';
import { targetFlags } from './flags.js';
import { poolsView } from './views.js';

export class NodePoolGet extends NodePoolCommand {
  static override summary = "Show an IONOS node pool, or all of a cluster's.";
  static override examples = ['k0sway ionos nodepool get --k8s-cluster prod'];
  static override flags = targetFlags;

  async run(): Promise<{ nodepool?: NodePool; nodepools: NodePool[] }> {
    const { getNodePools } = await import('../index.js');
    return this.withRequest('get', async (request, options) => {
      const nodepools = await getNodePools(request, options);
      this.output.print([poolsView(nodepools)]);
      return { nodepool: request.pool && nodepools.length === 1 ? nodepools[0] : undefined, nodepools };
    });
  }
}
