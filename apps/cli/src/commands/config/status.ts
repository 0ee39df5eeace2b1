import type { ConfigEvent } from '@k0sway/engine';
import { EngineCommand, Flags, hostFlag } from '@k0sway/plugin-kit';

export class ConfigStatus extends EngineCommand<typeof ConfigStatus> {
  static override summary = 'Show how k0s fared with changes to the dynamic configuration.';
  static override examples = ['k0sway config status'];
  static override flags = {
    host: hostFlag,
    output: Flags.option({
      char: 'o',
      options: ['wide', 'json', 'yaml'] as const,
      summary: 'The format. YAML comes in its JSON form.',
    })(),
  };

  async run(): Promise<{ events: ConfigEvent[] }> {
    const cluster = await this.loadCluster();
    const events = await this.operate((engine, options) => engine.configStatus(cluster, options));
    const rows = events.map(({ time, type, reason, message }) =>
      [time, type, reason, message].map((cell) => cell ?? '-'),
    );
    const asTable = (this.flags.output ?? 'wide') === 'wide';
    this.output.print(
      asTable ? [{ head: ['time', 'type', 'reason', 'message'], rows }] : JSON.stringify({ events }, null, 2),
    );
    return { events };
  }
}
