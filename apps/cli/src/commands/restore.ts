import { Args, Flags } from '@k0sway/plugin-kit';
import { ChangeCommand, type ChangeResult } from '../change-command.js';
import { tuningFlags } from '../flags.js';

export class Restore extends ChangeCommand<typeof Restore> {
  static override summary = 'Found the cluster from a backup.';
  static override description = 'The controllers must be empty. The rest of the file is applied afterwards.';
  static override examples = [
    'k0sway restore backup.tar.gz',
    'k0sway restore backup.tar.gz.age --identity key.txt',
  ];
  static override args = {
    archive: Args.string({
      required: true,
      ignoreStdin: true,
      description: 'A k0s backup, plain or encrypted with age.',
    }),
  };
  static override flags = {
    ...tuningFlags,
    identity: Flags.string({
      char: 'i',
      helpValue: 'FILE',
      summary: "The age identity. Default: the vault's.",
    }),
  };

  run(): Promise<ChangeResult> {
    return this.change({ from: this.args.archive, identityFile: this.flags.identity });
  }
}
