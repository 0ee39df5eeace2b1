import type { Cluster } from '@k0sway/config';
import type { ApplyOptions, ApplyResult, Plan, RestoreOptions } from '@k0sway/engine';
import { EngineCommand, type FlagsOf, outcomeView, readinessView } from '@k0sway/plugin-kit';
import type { Command } from '@oclif/core';
import { dryRunFlag, planFlags, planOptions, tuned, tuningFlags } from './flags.js';

export const changeFlags = { ...planFlags, ...tuningFlags, 'dry-run': dryRunFlag };

export type ChangeResult = ApplyResult | (Plan & { changed: false });

/** `apply`, its parts, and `restore`. */
export abstract class ChangeCommand<T extends typeof Command = typeof Command> extends EngineCommand<T> {
  protected async change(request: ApplyOptions | RestoreOptions, loaded?: Cluster): Promise<ChangeResult> {
    const flags = this.flags as Partial<FlagsOf<typeof Command & { flags: typeof changeFlags }>>;
    const cluster = tuned(loaded ?? (await this.loadCluster()), flags);
    return this.operate(async (engine, shared, progress) => {
      const options = { ...shared, ...planOptions(flags), ...this.consent(), ...request };
      if (flags['dry-run']) return { ...this.showPlan(await engine.plan(cluster, options)), changed: false };
      const result = await ('from' in options
        ? engine.restore(cluster, options)
        : engine.apply(cluster, options));
      for (const notice of result.notices) progress.notice(notice);
      this.output.print([
        ...outcomeView(result),
        ...(result.readiness ? readinessView(result.readiness) : []),
      ]);
      if (result.ready === false) this.answerNo();
      return result;
    });
  }
}
