import type { Preflight as Findings } from '@k0sway/engine';
import { EngineCommand, preflightView } from '@k0sway/plugin-kit';
import { selectionFlags } from '../flags.js';

export class Preflight extends EngineCommand<typeof Preflight> {
  static override summary = 'Find all that would stop apply, each with its cure.';
  static override description =
    'Exits with 3 when there are problems, and with 1 when a host cannot be reached.';
  static override examples = ['k0sway preflight'];
  static override flags = selectionFlags;

  async run(): Promise<Findings> {
    const cluster = await this.loadCluster();
    const findings = await this.operate((engine, options) => engine.preflight(cluster, options));
    this.output.print(preflightView(findings));
    if (!findings.reachable)
      return this.failInPart(findings, 'unreachable', 'Some hosts could not be checked.');
    if (!findings.ok) this.answerNo();
    return findings;
  }
}
