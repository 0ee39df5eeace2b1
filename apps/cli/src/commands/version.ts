import { Flags, K0swayCommand } from '@k0sway/plugin-kit';

export class Version extends K0swayCommand<typeof Version> {
  static override summary = "Print k0sway's version.";
  static override examples = ['k0sway version', 'k0sway version --k0s'];
  static override flags = {
    k0s: Flags.boolean({ summary: 'Look up the newest k0s release instead.' }),
    pre: Flags.boolean({ dependsOn: ['k0s'], summary: 'Count prereleases too.' }),
  };

  async run(): Promise<{ version: string }> {
    const { flags, signal } = this;
    const engine = flags.k0s ? await import('@k0sway/engine') : undefined;
    const version =
      (await engine?.newestK0s(flags.pre ? 'latest' : 'stable', { signal })) ?? this.config.version;
    this.output.print(version);
    return { version };
  }
}
