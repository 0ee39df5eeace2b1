import type { History as Entries } from '@k0sway/engine';
import { EngineCommand } from '@k0sway/plugin-kit';
import { selectionFlags } from '../flags.js';

export class History extends EngineCommand<typeof History> {
  static override summary = 'Show who changed what, as the hosts remember it.';
  static override examples = ['k0sway history', 'k0sway history --host worker-1'];
  static override flags = selectionFlags;

  async run(): Promise<Entries> {
    const cluster = await this.loadCluster();
    const history = await this.operate((engine, options) => engine.history(cluster, options));
    const rows = history.entries.map(({ at, by, subject, outcome, steps }) => [
      at,
      by,
      subject,
      outcome,
      steps.join('; '),
    ]);
    this.output.print([{ head: ['time', 'by', 'subject', 'outcome', 'steps'], rows }]);
    if (history.unreachable.length === 0) return history;
    return this.failInPart(
      history,
      'unreachable',
      history.unreachable.map(({ message }) => message).join('\n'),
    );
  }
}
