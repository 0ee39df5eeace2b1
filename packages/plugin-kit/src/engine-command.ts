import type * as Engine from '@k0sway/engine';
import { isK0swayError } from '@k0sway/secrets';
import type { Command } from '@oclif/core';
import { ClusterCommand } from './cluster-command.js';
import { Progress } from './progress/progress.js';
import { planMarkdown } from './views/markdown.js';
import { outcomeView } from './views/outcome.js';
import { planView } from './views/plan.js';

/** It holds the selection of `--host` and `--pool`, where the command has those flags. */
export type OperationOptions = Engine.EngineOptions & Engine.Selection;

/** A command that runs the engine. */
export abstract class EngineCommand<T extends typeof Command = typeof Command> extends ClusterCommand<T> {
  /** Loads the engine and shows its progress. After a failure, it says how each host was left. */
  protected async operate<Result>(
    operation: (engine: typeof Engine, options: OperationOptions, progress: Progress) => Promise<Result>,
  ): Promise<Result> {
    const [engine, progress] = await Promise.all([import('@k0sway/engine'), Progress.start(this.output)]);
    const { host: hosts, pool, tag } = this.flags as { host?: string[]; pool?: string; tag?: string };
    const onEvent = (event: Engine.EngineEvent): void => progress.show(event);
    try {
      const extensions = await this.extensions();
      return await operation(
        engine,
        { hosts, pool, tag, onEvent, extensions, signal: this.signal, redactor: this.output.redactor },
        progress,
      );
    } catch (error) {
      if (isK0swayError(error) && isRunReport(error.details)) this.output.note(outcomeView(error.details));
      throw error;
    } finally {
      progress.stop();
    }
  }

  /** Prints a plan that is not to be run. One that a plugin refuses exits with 4, as `apply` would. */
  protected showPlan(plan: Engine.Plan, { markdown = false } = {}): Engine.Plan {
    this.output.print(markdown ? planMarkdown(plan, (text) => this.output.clean(text)) : planView(plan));
    const [objection] = plan.objections ?? [];
    return objection ? this.failInPart(plan, objection.code, 'A plugin refuses this plan.', 'refused') : plan;
  }

  /** Asks about each plan on a terminal. Elsewhere the engine refuses what is destructive, short of `--yes`. */
  protected consent(): Engine.ConsentOptions {
    if (this.flags.yes || !this.canAsk) return { allowDestructive: Boolean(this.flags.yes) };
    return { confirm: (plan) => this.confirmPlan(plan, `Go ahead on the cluster ${plan.cluster}?`) };
  }

  /** The end of a whole cluster takes its name, typed. */
  protected async confirmPlan(plan: Engine.Plan, question: string): Promise<true> {
    const { cluster, endsCluster } = plan;
    const asked = endsCluster ? `Remove the whole cluster ${cluster}, with all its data?` : question;
    await this.confirm(asked, { destructive: true, typed: endsCluster ? cluster : undefined });
    return true;
  }
}

function isRunReport(details: object | undefined): details is Engine.RunReport {
  return details !== undefined && ['changed', 'hosts', 'steps', 'stacks'].every((field) => field in details);
}
