import type { KubeconfigReceipt } from '@k0sway/engine';
import { asK0swayError, Flags, usageError } from '@k0sway/plugin-kit';
import { ChangeCommand, changeFlags, type ChangeResult } from '../change-command.js';
import { urlFlag } from '../flags.js';
import { readPlan } from '../saved-plan.js';
import { receiptView } from '../secret-destination.js';

export class Apply extends ChangeCommand<typeof Apply> {
  static override summary = 'Make the hosts match the file.';
  static override description =
    'On a terminal it shows the plan and asks. Without one it goes ahead, unless a step destroys something that the file does not order destroyed; that takes --yes. Exits with 3 if the cluster does not become ready.';
  static override examples = [
    'k0sway apply',
    'k0sway apply --plan plan.json --yes',
    'k0sway apply -c k0sctl.yaml --kubeconfig-out kubeconfig',
  ];
  static override flags = {
    ...changeFlags,
    plan: Flags.string({ helpValue: 'FILE', summary: 'Refuse unless the plan is still this saved one.' }),
    'restore-from': Flags.string({
      helpValue: 'FILE',
      summary: 'Found the cluster from this backup, as `restore` does.',
    }),
    'kubeconfig-out': Flags.string({ helpValue: 'FILE', summary: 'Write the admin kubeconfig afterwards.' }),
    'kubeconfig-api-address': urlFlag({ summary: "The API's URL in that kubeconfig." }),
    'kubeconfig-user': Flags.string({ helpValue: 'NAME', summary: "The user's name in it." }),
    'kubeconfig-cluster': Flags.string({ helpValue: 'NAME', summary: "The cluster's name in it." }),
  };

  async run(): Promise<ChangeResult & { kubeconfig?: KubeconfigReceipt }> {
    const { flags } = this;
    const { 'restore-from': from, 'kubeconfig-out': out } = flags;
    if (out === '-')
      throw usageError('--kubeconfig-out takes a file.', '`k0sway kubeconfig --out -` prints it.');
    if (from !== undefined && (flags['dry-run'] || flags.plan || flags.host || flags.pool || flags.tag)) {
      throw usageError('--restore-from cannot be combined with --dry-run, --plan, --host, --pool or --tag.');
    }
    const saved = flags.plan === undefined ? {} : await readPlan(flags.plan);
    const cluster = await this.loadCluster();
    if (out) await this.operate((engine) => engine.checkKubeconfigFile(out));
    const result = await this.change(from === undefined ? saved : { from }, cluster);
    if (!out || flags['dry-run']) return result;

    const kubeconfig = await this.operate((engine, options) =>
      engine.saveKubeconfig(cluster, {
        ...options,
        hosts: undefined,
        pool: undefined,
        tag: undefined,
        out,
        server: flags['kubeconfig-api-address'],
        user: flags['kubeconfig-user'],
        clusterName: flags['kubeconfig-cluster'],
      }),
    ).catch((error: unknown) => asK0swayError(error));
    // The apply has run, so this is a failure even where `kubeconfig` would call it a refusal.
    if (kubeconfig instanceof Error)
      return this.failInPart(
        result,
        kubeconfig.code,
        `${kubeconfig.message} ${kubeconfig.hint ?? ''}`.trim(),
      );
    this.output.print(receiptView(kubeconfig));
    return { ...result, kubeconfig };
  }
}
