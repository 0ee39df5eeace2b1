import type { NodePoolResult } from '../index.js';
import { NodePoolCommand } from './base.js';
import { poolFlags } from './flags.js';

export class NodePoolUpdate extends NodePoolCommand {
  static override summary = 'Change an IONOS node pool that exists.';
  static override description = 'Fields that you leave out keep their values.';
  static override examples = [
    'k0sway ionos nodepool update --k8s-cluster prod --k8s-nodepool web --node-count 5',
  ];
  static override flags = poolFlags;

  run(): Promise<NodePoolResult> {
    return this.change('update');
  }
}
