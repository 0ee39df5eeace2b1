import { delimiter, join } from 'node:path';
import type { KubeconfigDestinations, KubeconfigOptions, KubeconfigReceipt } from '@k0sway/engine';
import { Args, durationFlag, EngineCommand, Flags, hostFlag, usageError } from '@k0sway/plugin-kit';
import { listFlag, urlFlag } from '../flags.js';
import { credentialView, printsSecret, receiptView } from '../secret-destination.js';

export class Kubeconfig extends EngineCommand<typeof Kubeconfig> {
  static override summary = 'Fetch a kubeconfig into a file or the vault.';
  static override description =
    'Only `--out -` prints it. The output says whose credential it is, its groups and its expiry.';
  static override examples = [
    'k0sway kubeconfig --out kubeconfig',
    'k0sway kubeconfig --merge',
    'k0sway kubeconfig --store-in-vault kubeconfig',
    'k0sway kubeconfig --user ada --groups viewers --expires 8h --out ada.yaml',
  ];
  static override args = {
    file: Args.string({
      ignoreStdin: true,
      description: 'What --merge adds to. Default: --out, then KUBECONFIG, then ~/.kube/config.',
    }),
  };
  static override flags = {
    out: Flags.string({
      char: 'o',
      helpValue: 'FILE',
      summary: 'Write it here with mode 0600, or - to print it.',
    }),
    merge: Flags.boolean({ summary: 'Add it to an existing kubeconfig, whose other entries stay.' }),
    'store-in-vault': Flags.string({ helpValue: 'KEY', summary: "Store it in the cluster's vault." }),
    address: urlFlag({ summary: "The API's URL, in place of the derived one." }),
    user: Flags.string({
      char: 'u',
      helpValue: 'NAME',
      summary: "The user's name. Without --expires, the credential is still the admin's.",
    }),
    cluster: Flags.string({ char: 'n', helpValue: 'NAME', summary: "The cluster's name." }),
    expires: durationFlag({
      dependsOn: ['user'],
      summary: "Issue a certificate for --user that lasts this long, 10m or more, in place of the admin's.",
    }),
    groups: listFlag({
      dependsOn: ['expires'],
      delimiter: ',',
      helpValue: 'NAME',
      summary: 'The groups in that certificate.',
    }),
    host: hostFlag,
  };

  async run(): Promise<KubeconfigReceipt> {
    const { address: server, user, cluster: clusterName, expires: lifetimeMs, groups = [] } = this.flags;

    const request: KubeconfigOptions = {
      server,
      user,
      clusterName,
      issue: lifetimeMs === undefined ? undefined : { groups, lifetimeMs },
    };
    const destinations = this.#destinations();
    const cluster = await this.loadCluster();
    if (destinations) {
      const receipt = await this.operate((engine, options) =>
        engine.saveKubeconfig(cluster, { ...options, ...request, ...destinations }),
      );
      this.output.print(receiptView(receipt));
      return receipt;
    }
    const { kubeconfig, ...receipt } = await this.operate((engine, options) =>
      engine.fetchKubeconfig(cluster, { ...options, ...request }),
    );
    this.output.note(credentialView(receipt));
    this.output.reveal(kubeconfig.reveal());
    return receipt;
  }

  /** Absent when it is to be printed. */
  #destinations(): KubeconfigDestinations | undefined {
    const { out, merge, 'store-in-vault': vaultKey } = this.flags;
    const { file } = this.args;
    if (file && !merge)
      throw usageError('A file on its own goes with --merge.', 'Name a new file with --out.');
    if (printsSecret(out, this.output)) {
      if (merge || vaultKey) throw usageError('`--out -` cannot be combined with another destination.');
      return undefined;
    }
    if (!out && !merge && !vaultKey) {
      throw usageError(
        'Say where the kubeconfig goes.',
        'Pass --out FILE, --merge or --store-in-vault KEY. To print it, pass `--out -`.',
      );
    }
    if (!merge || file) return { out, merge: file, vaultKey };
    const usual =
      process.env.KUBECONFIG?.split(delimiter).find(Boolean) ?? join(this.config.home, '.kube', 'config');
    return { merge: out ?? usual, vaultKey };
  }
}
