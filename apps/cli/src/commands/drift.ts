import type { Drift as Comparison } from '@k0sway/engine';
import { driftView, EngineCommand } from '@k0sway/plugin-kit';
import { planOptions, surveyFlags } from '../flags.js';

export class Drift extends EngineCommand<typeof Drift> {
  static override summary = 'Compare the file, the records and the live cluster.';
  static override description =
    'Says for each difference whether the file or the host moved. Exits with 3 when there is one.';
  static override examples = ['k0sway drift', 'k0sway drift --json'];
  static override flags = surveyFlags;

  async run(): Promise<Comparison> {
    const cluster = await this.loadCluster();
    const drift = await this.operate((engine, options) =>
      engine.drift(cluster, { ...options, ...planOptions(this.flags) }),
    );
    this.output.print(driftView(drift));
    if (!drift.inSync) this.answerNo();
    return drift;
  }
}
