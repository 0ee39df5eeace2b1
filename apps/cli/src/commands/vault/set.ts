import { Args, ClusterCommand, prompt, readInput, usageError } from '@k0sway/plugin-kit';
import { openVault, Sensitive } from '@k0sway/secrets';

export class VaultSet extends ClusterCommand<typeof VaultSet> {
  static override summary = "Store a secret in the cluster's vault.";
  static override description =
    'The value is read from standard input, or typed unseen on a terminal, which asks before it replaces one. A single line loses its line ending.';
  static override examples = ['k0sway vault set sudo-password', 'k0sway vault set ssh-key < id_ed25519'];
  static override args = {
    key: Args.string({ required: true, ignoreStdin: true, description: 'What `{ vault: KEY }` calls it.' }),
  };
  // Surplus arguments are refused below: the parser's own error would repeat a secret given as one.
  static override strict = false;
  static override usage = 'vault set KEY [-c PATH]';

  async run(): Promise<{ key: string }> {
    const { key } = this.args;
    if (this.operands.length > 1)
      throw usageError('The value goes on standard input, where no process list shows it.');
    if (this.flags.config?.includes('-'))
      throw usageError('Standard input cannot hold both the file and the value.');
    const cluster = await this.loadCluster({ secrets: 'skip' });
    const text = process.stdin.isTTY
      ? await prompt(this.output, `Value of ${key}:`, this.signal, { echo: false })
      : (await readInput(process.stdin, this.signal)).replace(/^([^\r\n]*)\r?\n$/, '$1');
    if (text === '') throw usageError('The value is empty.');
    this.output.redactor.add(text);
    const vault = openVault(cluster.vault);
    if (process.stdin.isTTY && (await vault.get(key, this.signal)))
      await this.confirm(`Replace ${key} in the vault of ${cluster.name}?`);
    await vault.set(key, new Sensitive(text), this.signal);
    this.output.print(`Stored ${key}.`);
    return { key };
  }
}
