import { ClusterCommand } from '@k0sway/plugin-kit';
import { rekeyVault } from '@k0sway/secrets';

export class VaultRekey extends ClusterCommand<typeof VaultRekey> {
  static override summary = 'Encrypt the age vault anew for you and the listed recipients alone.';
  static override description =
    'Run it after changing spec.vault.recipients. It names whom it locks out, and asks. They can still open old copies, so change the secrets too.';
  static override examples = ['k0sway vault rekey'];

  async run(): Promise<{ recipients: string[]; lockedOut: readonly string[] }> {
    const cluster = await this.loadCluster({ secrets: 'skip' });
    let lockedOut: readonly string[] = [];
    const confirm = async (readers: readonly string[]): Promise<boolean> => {
      lockedOut = readers;
      await this.confirm(`Lock ${readers.join(', ')} out of the vault of ${cluster.name}?`, {
        destructive: true,
      });
      return true;
    };
    const recipients = await rekeyVault(cluster.vault, { confirm });
    const list = (title: string, keys: readonly string[]): string[] =>
      keys.length > 0 ? [title, ...keys.map((key) => `  ${key}`)] : [];
    this.output.print([...list('The vault now opens for:', recipients), ...list('Locked out:', lockedOut)]);
    return { recipients, lockedOut };
  }
}
