import type { NodePoolResult } from '../index.js';
import { NodePoolCommand } from './base.js';
import { applyFlags } from './flags.js';

export class NodePoolApply extends NodePoolCommand {
  static override summary = 'Make an IONOS node pool match its parameters.';
  static override description = 'It creates, updates, replaces or deletes the pool. Flags override the file.';
  static override examples = [
    'k0sway ionos nodepool apply -c pool.yaml --plan',
    'k0sway ionos nodepool apply -c pool.yaml --ram-size 8192 --allow-replace',
  ];
  static override flags = applyFlags;

  run(): Promise<NodePoolResult> {
    return this.change();
  }
}
