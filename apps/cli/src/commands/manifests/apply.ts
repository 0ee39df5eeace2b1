import { ChangeCommand, changeFlags, type ChangeResult } from '../../change-command.js';

export class ManifestsApply extends ChangeCommand<typeof ManifestsApply> {
  static override summary = "Bring the manifest stacks to the file's.";
  static override description = 'Uploads the files that changed, and prunes what is no longer declared.';
  static override examples = ['k0sway manifests apply', 'k0sway manifests apply --dry-run'];
  static override flags = changeFlags;

  run(): Promise<ChangeResult> {
    return this.change({ scope: 'manifests' });
  }
}
