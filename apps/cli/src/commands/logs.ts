import type { Log } from '@k0sway/engine';
import { Args, EngineCommand, Flags, usageError } from '@k0sway/plugin-kit';

export class Logs extends EngineCommand<typeof Logs> {
  static override summary = "Show a host's k0s log, with secrets hidden.";
  static override examples = ['k0sway logs worker-1', 'k0sway logs controller-1 --lines 20 --follow'];
  static override args = {
    host: Args.string({ required: true, ignoreStdin: true, description: 'Its name or address[:port].' }),
  };
  static override flags = {
    lines: Flags.integer({ char: 'n', min: 0, default: 200, helpValue: 'N', summary: 'The last N lines.' }),
    follow: Flags.boolean({ char: 'f', summary: 'Go on with new lines, until Ctrl-C or --timeout.' }),
  };

  protected override usageHint(): string {
    return `\`k0sway status\` lists the hosts. ${super.usageHint()}`;
  }

  async run(): Promise<Log> {
    const { lines, follow } = this.flags;
    if (follow && this.output.isJson) throw usageError('--follow has no end, and so no --json document.');
    const cluster = await this.loadCluster();
    this.exitWhenUnread();
    const onLine = (line: string): void => this.output.print(line);
    return this.operate((engine, options) =>
      engine.logs(cluster, { ...options, host: this.args.host, lines, follow, onLine }),
    );
  }
}
