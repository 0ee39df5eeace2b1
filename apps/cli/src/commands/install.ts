import { ChangeCommand, changeFlags, type ChangeResult } from '../change-command.js';

export class Install extends ChangeCommand<typeof Install> {
  static override summary = 'Install k0s on the hosts that lack it.';
  static override description = 'Hosts that already run k0s are left alone.';
  static override examples = ['k0sway install', 'k0sway install --host worker-3'];
  static override flags = changeFlags;

  run(): Promise<ChangeResult> {
    return this.change({ scope: 'install' });
  }
}
