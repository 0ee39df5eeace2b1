import { Args, K0swayCommand, usageError } from '@k0sway/plugin-kit';

export class PluginsUninstall extends K0swayCommand<typeof PluginsUninstall> {
  static override summary = 'Remove a plugin. A linked folder stays.';
  static override examples = ['k0sway plugins uninstall k0sway-no-friday-restarts'];
  static override args = {
    name: Args.string({ required: true, ignoreStdin: true, description: 'As `k0sway plugins` lists it.' }),
  };

  async run(): Promise<{ name: string }> {
    const { name } = this.args;
    const { uninstallPlugin } = await import('../../plugins/manage.js');
    if (!(await uninstallPlugin(name)))
      throw usageError(`There is no plugin ${name}.`, '`k0sway plugins` lists them.');
    this.output.print(`Removed ${name}.`);
    return { name };
  }
}
