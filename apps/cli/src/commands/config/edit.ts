import { EngineCommand, hostFlag } from '@k0sway/plugin-kit';
import type { Sensitive } from '@k0sway/secrets';
import { editInEditor } from '../../editor.js';

export class ConfigEdit extends EngineCommand<typeof ConfigEdit> {
  static override summary = 'Edit the live dynamic configuration.';
  static override description =
    'Opens VISUAL, EDITOR or vi. The next apply puts back any field that the cluster file states.';
  static override examples = ['k0sway config edit'];
  static override flags = { host: hostFlag };

  async run(): Promise<{ changed: boolean }> {
    const cluster = await this.loadCluster();
    const edit = (text: Sensitive): Promise<Sensitive> => {
      this.output.note('Waiting for your editor to close.');
      return editInEditor(text, process.env);
    };
    const result = await this.operate((engine, options) => engine.editConfig(cluster, { ...options, edit }));
    this.output.print(
      result.changed ? 'Stored. `k0sway config status` shows how k0s takes it.' : 'Nothing changed.',
    );
    return result;
  }
}
