import type { Readiness } from '@k0sway/engine';
import { EngineCommand, readinessView } from '@k0sway/plugin-kit';
import { selectionFlags } from '../flags.js';

export class Wait extends EngineCommand<typeof Wait> {
  static override summary = 'Wait until the nodes are Ready and the system pods run.';
  static override description =
    "After --timeout, or the file's options.wait.timeout, it says what is not ready and exits with 3. With --timeout 0 it looks once.";
  static override examples = ['k0sway wait --timeout 10m'];
  static override flags = selectionFlags;

  protected override timeLimitMs(): undefined {
    return undefined;
  }

  async run(): Promise<Readiness> {
    const cluster = await this.loadCluster();
    const readiness = await this.operate((engine, options) =>
      engine.wait(cluster, { ...options, timeoutMs: this.flags.timeout }),
    );
    this.output.print(readinessView(readiness));
    if (!readiness.ready) this.answerNo();
    return readiness;
  }
}
