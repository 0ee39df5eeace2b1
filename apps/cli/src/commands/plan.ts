import type { Plan as Steps } from '@k0sway/engine';
import { EngineCommand, Flags, usageError } from '@k0sway/plugin-kit';
import { planFlags, planOptions, tuned, tuningFlags } from '../flags.js';
import { savePlan } from '../saved-plan.js';

export class Plan extends EngineCommand<typeof Plan> {
  static override summary = 'Show what apply would do.';
  static override description = 'Changes nothing on the hosts. A plan holds no secret.';
  static override examples = [
    'k0sway plan',
    'k0sway plan --out plan.json',
    'k0sway plan --check',
    'k0sway plan --markdown',
  ];
  static override flags = {
    ...planFlags,
    'no-drain': tuningFlags['no-drain'],
    out: Flags.string({ char: 'o', helpValue: 'FILE', summary: 'Save it for `apply --plan`.' }),
    markdown: Flags.boolean({ summary: 'Print it as Markdown, for a pull request.' }),
    check: Flags.boolean({ summary: 'Exit with 3 when there are changes.' }),
  };

  async run(): Promise<Steps> {
    const { flags } = this;
    if (flags.out === '-') throw usageError('--out takes a file.', '--json prints the plan as data.');
    const cluster = tuned(await this.loadCluster(), flags);
    const plan = await this.operate((engine, options) =>
      engine.plan(cluster, { ...options, ...planOptions(flags) }),
    );
    if (flags.out)
      await savePlan(flags.out, this.output.redactor.value(plan), {
        hosts: flags.host,
        pool: flags.pool,
        tag: flags.tag,
      });
    if (flags.check && plan.steps.length > 0) this.answerNo();
    return this.showPlan(plan, { markdown: flags.markdown });
  }
}
