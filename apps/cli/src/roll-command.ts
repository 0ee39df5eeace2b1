import type { Cluster } from '@k0sway/config';
import type * as Engine from '@k0sway/engine';
import { EngineCommand, outcomeView } from '@k0sway/plugin-kit';
import type { Command } from '@oclif/core';
import { planOptions, tuned } from './flags.js';

/** `restart`, `reboot` and `recover`: changes that the file does not ask for. */
export abstract class RollCommand<T extends typeof Command = typeof Command> extends EngineCommand<T> {
  protected async roll(
    operation: (
      engine: typeof Engine,
      cluster: Cluster,
      options: Engine.RollOptions,
    ) => Promise<Engine.RunReport>,
  ): Promise<Engine.RunReport> {
    const cluster = tuned(await this.loadCluster(), this.flags);
    const report = await this.operate((engine, options) =>
      operation(engine, cluster, { ...options, ...planOptions(this.flags), ...this.consent() }),
    );
    this.output.print(outcomeView(report));
    return report;
  }
}
