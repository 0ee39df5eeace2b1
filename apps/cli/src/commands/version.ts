import { Flags, K0swayCommand } from '@k0sway/plugin-kit';

export class Version extends K0swayCommand<typeof Version> {
  static override summary = "Print k0sway's version.";
  static override examples = ['k0sway version', 'k0sway version --k0s'];
  static override flags = {
    k0s: Flags.boolean({ summary: 'Look up the newest k0s release instead.' }),
    k0sctl: Flags.boolean({ exclusive: ['k0s'], summary: 'Look up the newest k0sctl release instead.' }),
    pre: Flags.boolean({ summary: 'Count prereleases too.' }),
  };

  async run(): Promise<{ version: string }> {
    const version = this.flags.k0s || this.flags.k0sctl ? await this.#newestRelease() : this.config.version;
    this.output.print(version);
    return { version };
  }

  async #newestRelease(): Promise<string> {
    const { newestK0s, newestK0sctl } = await import('@k0sway/engine');
    const newest = this.flags.k0s ? newestK0s : newestK0sctl;
    return newest(this.flags.pre ? 'latest' : 'stable', { signal: this.signal });
  }
}
