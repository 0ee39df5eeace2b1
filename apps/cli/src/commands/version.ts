import { K0swayCommand } from '@k0sway/plugin-kit';

export class Version extends K0swayCommand<typeof Version> {
  static override summary = "Print k0sway's version.";
  static override examples = ['k0sway version'];

  run(): Promise<{ version: string }> {
    const { version } = this.config;
    this.output.print(version);
    return Promise.resolve({ version });
  }
}
