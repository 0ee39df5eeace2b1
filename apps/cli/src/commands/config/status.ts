import type { Cluster } from '@k0sway/config';
import type { ConfigEvent } from '@k0sway/engine';
import { EngineCommand, Flags, hostFlag, K0swayError } from '@k0sway/plugin-kit';

export class ConfigStatus extends EngineCommand<typeof ConfigStatus> {
  static override summary = 'Show how k0s fared with changes to the dynamic configuration.';
  static override examples = ['k0sway config status'];
  static override flags = {
    host: hostFlag,
    output: Flags.string({ char: 'o', helpValue: 'FORMAT', summary: "One of kubectl's output formats." }),
  };

  async run(): Promise<{ events: ConfigEvent[] }> {
    const cluster = await this.loadCluster();
    const { output: format } = this.flags;
    if (format && !this.output.isJson) return this.#printAs(format, cluster);
    const events = await this.operate((engine, options) => engine.configStatus(cluster, options));
    const rows = events.map(({ time, type, reason, message }) =>
      [time, type, reason, message].map((cell) => cell ?? '-'),
    );
    this.output.print([{ head: ['time', 'type', 'reason', 'message'], rows }]);
    return { events };
  }

  /** As k0sctl has kubectl print them, for scripts that read its output. */
  async #printAs(format: string, cluster: Cluster): Promise<{ events: ConfigEvent[] }> {
    const args = [
      'get',
      'events',
      '--namespace=kube-system',
      '--field-selector=involvedObject.name=k0s',
      `--output=${format}`,
    ];
    const { exitCode, stdout, stderr } = await this.operate((engine, options) =>
      engine.kubectl(cluster, { ...options, args }),
    );
    if (exitCode !== 0) throw new K0swayError('command-failed', stderr.trim());
    this.output.print(stdout.trimEnd());
    return { events: [] };
  }
}
