import type { KubectlResult } from '@k0sway/engine';
import { EngineCommand, hostFlag, usageError } from '@k0sway/plugin-kit';

export class Kubectl extends EngineCommand<typeof Kubectl> {
  static override summary = 'Run kubectl as the admin, with no kubeconfig on this machine.';
  static override description =
    "It runs on a controller, and exits as kubectl does. The files of -f are this machine's. Its output is what you asked for, secrets included; only --json is redacted.";
  static override examples = ['k0sway kubectl -- get nodes', 'k0sway kubectl -- apply -f app.yaml'];
  static override usage = 'kubectl [-c PATH] [--host NAME] -- ARGUMENT...';
  static override strict = false;
  static override flags = { host: hostFlag };

  protected override usageHint(): string {
    return "kubectl's own arguments go after --, as in `k0sway kubectl -- get pods -A`.";
  }

  async run(): Promise<KubectlResult> {
    const args = this.argv.includes('--') ? this.argv.slice(this.argv.indexOf('--') + 1) : this.operands;
    if (args.length === 0 || args.length < this.operands.length)
      throw usageError("kubectl's arguments are missing, or in the wrong place.", this.usageHint());
    const cluster = await this.loadCluster();
    this.exitWhenUnread();
    const stdout = this.output.isJson ? undefined : this.output.revealing();
    const result = await this.operate((engine, options) =>
      engine.kubectl(cluster, { ...options, args, stdin: process.stdin, stdout }),
    );
    if (result.stderr && !this.output.isJson) this.output.note(result.stderr.trimEnd());
    process.exitCode = result.exitCode;
    return result;
  }
}
