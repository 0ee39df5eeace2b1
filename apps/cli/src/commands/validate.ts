import type { Diagnostic } from '@k0sway/config';
import { ClusterCommand, Flags, plural, toned } from '@k0sway/plugin-kit';

export class Validate extends ClusterCommand<typeof Validate> {
  static override summary = 'Check the cluster file without contacting a host.';
  static override description = 'Reports every mistake at once, each with its line and column.';
  static override examples = ['k0sway validate', 'k0sway validate -c k0sctl.yaml --skip-secrets'];
  static override flags = {
    'skip-secrets': Flags.boolean({ summary: 'Do not look up the secrets that the file refers to.' }),
  };

  async run(): Promise<{ valid: true; name: string; hosts: string[]; warnings: Diagnostic[] }> {
    const { cluster, warnings } = await this.load({
      secrets: this.flags['skip-secrets'] ? 'skip' : 'resolve',
    });
    const { name, hosts } = cluster;
    this.output.print([[toned('green', 'Valid: '), `${name}, with ${plural(hosts.length, 'host')}.`]]);
    return { valid: true, name, hosts: hosts.map((host) => host.name), warnings };
  }
}
