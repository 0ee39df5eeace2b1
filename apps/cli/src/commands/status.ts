import type { Status as Report } from '@k0sway/engine';
import { EngineCommand, statusView } from '@k0sway/plugin-kit';
import { selectionFlags } from '../flags.js';

export class Status extends EngineCommand<typeof Status> {
  static override summary = "Show each host's version, service, node and stacks, and the Helm releases.";
  static override description =
    'A host that cannot be reached does not hide the others, and fails the command.';
  static override examples = ['k0sway status', 'k0sway status --host worker-1 --json'];
  static override flags = selectionFlags;

  async run(): Promise<Report> {
    const cluster = await this.loadCluster();
    const status = await this.operate((engine, options) => engine.status(cluster, options));
    this.output.print(statusView(status));
    if (status.reachable) return status;
    const { code = 'unreachable' } = status.hosts.find(({ error }) => error)?.error ?? {};
    return this.failInPart(status, code, 'Some hosts could not be observed.');
  }
}
