import { K0swayCommand, toned } from '@k0sway/plugin-kit';
import type { PluginSummary } from '../../plugins/manage.js';

export class PluginsList extends K0swayCommand<typeof PluginsList> {
  static override summary = 'List the plugins, or manage them.';
  static override examples = ['k0sway plugins'];

  async run(): Promise<{ plugins: PluginSummary[] }> {
    const plugins = await (await import('../../plugins/manage.js')).listPlugins();
    const rows = plugins.map(({ name, version, source, root }) => [
      name,
      version ?? toned('red', 'missing'),
      source,
      root,
    ]);
    this.output.print(
      rows.length > 0 ? [{ head: ['name', 'version', 'source', 'folder'], rows }] : 'No plugins.',
    );
    return { plugins };
  }
}
