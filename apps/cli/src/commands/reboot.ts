import type { RunReport } from '@k0sway/engine';
import { Flags } from '@k0sway/plugin-kit';
import { rollFlags, tuningFlags } from '../flags.js';
import { RollCommand } from '../roll-command.js';

export class Reboot extends RollCommand<typeof Reboot> {
  static override summary = 'Reboot host by host, under the rules of an upgrade.';
  static override examples = ['k0sway reboot --if-required', "k0sway reboot --run 'apt-get -y upgrade'"];
  static override flags = {
    ...rollFlags,
    'no-drain': tuningFlags['no-drain'],
    run: Flags.string({
      helpValue: 'COMMAND',
      summary: 'Run this as root on each drained host, before its reboot.',
    }),
    'if-required': Flags.boolean({ summary: 'Pass over hosts that ask for no reboot.' }),
  };

  run(): Promise<RunReport> {
    const { run: command, 'if-required': ifRequired } = this.flags;
    return this.roll((engine, cluster, options) =>
      engine.reboot(cluster, { ...options, command, ifRequired }),
    );
  }
}
