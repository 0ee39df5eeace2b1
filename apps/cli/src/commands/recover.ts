import type { RunReport } from '@k0sway/engine';
import { Flags } from '@k0sway/plugin-kit';
import { RollCommand } from '../roll-command.js';

export class Recover extends RollCommand<typeof Recover> {
  static override summary = 'Regain a lost etcd quorum from one surviving controller.';
  static override description =
    'That controller becomes the whole cluster, and `k0sway apply` then rejoins the rest.';
  static override examples = ['k0sway recover --from controller-1'];
  static override flags = {
    from: Flags.string({
      required: true,
      helpValue: 'HOST',
      summary: 'The controller whose data the cluster goes on with.',
    }),
  };

  run(): Promise<RunReport> {
    return this.roll((engine, cluster, options) =>
      engine.recover(cluster, { ...options, from: this.flags.from }),
    );
  }
}
