import type { Backup as Archive } from '@k0sway/engine';
import { EngineCommand, Flags, formatBytes, hostFlag, usageError } from '@k0sway/plugin-kit';
import { ownRecipient } from '@k0sway/secrets';
import { concurrencyFlags, listFlag, tuned } from '../flags.js';

export class Backup extends EngineCommand<typeof Backup> {
  static override summary = 'Save a verified k0s backup, with mode 0600.';
  static override description = "The archive holds the cluster's CA key and every Secret.";
  static override examples = ['k0sway backup', 'k0sway backup --encrypt --out prod.tar.gz.age'];
  static override flags = {
    ...concurrencyFlags,
    out: Flags.string({
      char: 'o',
      aliases: ['output'],
      helpValue: 'FILE',
      summary: 'Default: k0s_backup_SECONDS.tar.gz.',
    }),
    encrypt: Flags.boolean({ summary: "Encrypt it with age, for you and the vault's recipients." }),
    recipient: listFlag({ helpValue: 'KEY', summary: 'Encrypt it for this age public key.' }),
    host: hostFlag,
    'dry-run': Flags.boolean({ env: 'DRY_RUN', summary: 'Check the file, and take no backup.' }),
  };

  async run(): Promise<Archive | { changed: false }> {
    const { out, encrypt, recipient } = this.flags;
    if (out === '-') throw usageError('--out takes a file, since a backup is verified before it is kept.');
    const cluster = tuned(await this.loadCluster(), this.flags);
    if (this.flags['dry-run']) {
      this.output.print(`Would back up ${cluster.name}.`);
      return { changed: false };
    }
    const colleagues = cluster.vault.type === 'age' ? cluster.vault.recipients : [];
    const recipients = encrypt ? [await ownRecipient(), ...colleagues, ...(recipient ?? [])] : recipient;
    const archive = await this.operate((engine, options) =>
      engine.backup(cluster, { ...options, out, recipients }),
    );
    this.output.print([
      `Wrote ${archive.path} (${formatBytes(archive.bytes)}, from ${archive.host})`,
      `SHA-256: ${archive.sha256}`,
    ]);
    return archive;
  }
}
