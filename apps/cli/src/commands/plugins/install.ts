import { Args, K0swayCommand } from '@k0sway/plugin-kit';
import type { PluginSummary } from '../../plugins/manage.js';

export class PluginsInstall extends K0swayCommand<typeof PluginsInstall> {
  static override summary = 'Install a plugin, or replace it by another version.';
  static override description = 'It needs npm. A plugin runs as you, with your keys and secrets.';
  static override examples = ['k0sway plugins install ./k0sway-no-friday-restarts-1.0.0.tgz'];
  static override args = {
    source: Args.string({
      required: true,
      ignoreStdin: true,
      description: 'A tarball, a folder, a git URL, or the name of a package.',
    }),
  };

  async run(): Promise<PluginSummary> {
    const { installPlugin } = await import('../../plugins/manage.js');
    const plugin = await installPlugin(this.args.source, this.config.commandIDs, this.signal);
    this.output.print(`Installed ${plugin.name} ${plugin.version}.`);
    return plugin;
  }
}
