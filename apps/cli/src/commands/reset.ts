import type { Plan, ResetResult } from '@k0sway/engine';
import { EngineCommand, Flags, outcomeView } from '@k0sway/plugin-kit';
import { concurrencyFlags, dryRunFlag, planOptions, surveyFlags, tuned, tuningFlags } from '../flags.js';

export class Reset extends EngineCommand<typeof Reset> {
  static override summary = 'Remove k0s and its data from the hosts.';
  static override description =
    'With --host, that host is drained and taken out of a cluster that lives on. On a terminal, a whole cluster takes its name, typed. Without one it takes --yes.';
  static override examples = ['k0sway reset', 'k0sway reset --host worker-2 --yes'];
  static override flags = {
    ...surveyFlags,
    ...concurrencyFlags,
    'no-drain': tuningFlags['no-drain'],
    'dry-run': dryRunFlag,
    force: Flags.boolean({ char: 'f', summary: 'The same as --yes.' }),
  };

  async run(): Promise<ResetResult | (Plan & { changed: false })> {
    const { flags } = this;
    const cluster = tuned(await this.loadCluster(), flags);
    const question = `Remove k0s and its data from these hosts of the cluster ${cluster.name}?`;
    const confirm = async (plan: Plan): Promise<boolean> => flags.force || this.confirmPlan(plan, question);
    return this.operate(async (engine, shared, progress) => {
      const options = { ...shared, ...planOptions(flags), confirm };
      if (flags['dry-run'])
        return { ...this.showPlan(await engine.planReset(cluster, options)), changed: false };
      const result = await engine.reset(cluster, options);
      for (const notice of result.notices) progress.notice(notice);
      this.output.print(outcomeView(result));
      return result;
    });
  }
}
