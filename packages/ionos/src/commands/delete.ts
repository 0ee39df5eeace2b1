import type { NodePoolResult } from '../index.js';
import { NodePoolCommand } from './base.js';
import { changeFlags } from './flags.js';

export class NodePoolDelete extends NodePoolCommand {
  static override summary = 'Delete an IONOS node pool and its nodes.';
  static override description = 'A pool that is already gone is not an error.';
  static override examples = ['k0sway ionos nodepool delete --k8s-cluster prod --k8s-nodepool web'];
  static override flags = changeFlags;

  run(): Promise<NodePoolResult> {
    return this.change('absent');
  }
}
