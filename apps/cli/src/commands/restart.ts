import type { RunReport } from '@k0sway/engine';
import { rollFlags, tuningFlags } from '../flags.js';
import { RollCommand } from '../roll-command.js';

export class Restart extends RollCommand<typeof Restart> {
  static override summary = 'Restart k0s host by host, under the rules of an upgrade.';
  static override examples = ['k0sway restart', 'k0sway restart --host controller-2'];
  static override flags = { ...rollFlags, 'no-drain': tuningFlags['no-drain'] };

  run(): Promise<RunReport> {
    return this.roll((engine, cluster, options) => engine.restart(cluster, options));
  }
}
