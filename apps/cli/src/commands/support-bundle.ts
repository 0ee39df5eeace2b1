import type { SupportBundle as Bundle } from '@k0sway/engine';
import { EngineCommand, Flags, formatBytes, plural, usageError } from '@k0sway/plugin-kit';
import { selectionFlags } from '../flags.js';

export class SupportBundle extends EngineCommand<typeof SupportBundle> {
  static override summary = 'Gather status, logs and configuration into one redacted archive.';
  static override description =
    'A host or an API that does not answer costs only its own part. Names and addresses stay in it.';
  static override examples = [
    'k0sway support-bundle',
    'k0sway support-bundle --host worker-1 --out worker.tar.gz',
  ];
  static override flags = {
    ...selectionFlags,
    out: Flags.string({ char: 'o', helpValue: 'FILE', summary: 'Default: k0sway-support-TIME.tar.gz.' }),
    lines: Flags.integer({ min: 0, helpValue: 'N', summary: "Of each host's log. Default: 2000." }),
  };

  async run(): Promise<Bundle> {
    const { out, lines } = this.flags;
    if (out === '-') throw usageError('--out takes a file.');
    const cluster = await this.loadCluster();
    const bundle = await this.operate((engine, options) =>
      engine.supportBundle(cluster, { ...options, out, lines }),
    );
    for (const { file, reason } of bundle.missing) this.output.warn(`${file} is missing: ${reason}`);
    this.output.print(
      `Wrote ${bundle.path}: ${plural(bundle.files.length, 'file')}, ${formatBytes(bundle.bytes)}.`,
    );
    return bundle;
  }
}
