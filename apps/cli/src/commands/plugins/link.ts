import { Args, K0swayCommand } from '@k0sway/plugin-kit';
import type { PluginSummary } from '../../plugins/manage.js';

export class PluginsLink extends K0swayCommand<typeof PluginsLink> {
  static override summary = 'Use a plugin from its own folder, as you work on it.';
  static override examples = ['k0sway plugins link .'];
  static override args = {
    folder: Args.string({ default: '.', ignoreStdin: true, description: 'Where its package.json is.' }),
  };

  async run(): Promise<PluginSummary> {
    const plugin = await (
      await import('../../plugins/manage.js')
    ).linkPlugin(this.args.folder, this.config.commandIDs);
    this.output.print(`Linked ${plugin.name} from ${plugin.root}.`);
    return plugin;
  }
}
