import { ClusterCommand } from '@k0sway/plugin-kit';
import { rekeyVault } from '@k0sway/secrets';

export class VaultRekey extends ClusterCommand<typeof VaultRekey> {
  static override summary = 'Encrypt the age vault anew for you and the listed recipients alone.';
  static override description =
    'Run it after changing spec.vault.recipients. Whoever left can still open old copies, so change the secrets too.';
  static override examples = ['k0sway vault rekey'];

  async run(): Promise<{ recipients: string[] }> {
    const cluster = await this.loadCluster({ secrets: 'skip' });
    const recipients = await rekeyVault(cluster.vault);
    this.output.print(['The vault now opens for:', ...recipients.map((recipient) => `  ${recipient}`)]);
    return { recipients };
  }
}
