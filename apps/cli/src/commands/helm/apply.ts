import { ChangeCommand, changeFlags, type ChangeResult } from '../../change-command.js';

export class HelmApply extends ChangeCommand<typeof HelmApply> {
  static override summary = "Bring the Helm repositories and charts to the file's.";
  static override description = 'Waits until each release carries the wanted version and values.';
  static override examples = ['k0sway helm apply', 'k0sway helm apply --dry-run'];
  static override flags = changeFlags;

  run(): Promise<ChangeResult> {
    return this.change({ scope: 'helm' });
  }
}
