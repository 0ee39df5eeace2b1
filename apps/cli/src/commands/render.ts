import type { RenderResult } from '@k0sway/engine';
import { EngineCommand, Flags, hostFlag, renderingView, usageError } from '@k0sway/plugin-kit';

export class Render extends EngineCommand<typeof Render> {
  static override summary = "Show each controller's k0s.yaml and manifest layout, offline.";
  static override description =
    'Secrets are hidden in what is printed. Only the files under --out hold them.';
  static override examples = ['k0sway render', 'k0sway render --out rendered'];
  static override flags = {
    host: hostFlag,
    out: Flags.string({ char: 'o', helpValue: 'DIR', summary: 'Write DIR/HOST/k0s.yaml, with mode 0600.' }),
  };

  async run(): Promise<RenderResult> {
    const { out } = this.flags;
    if (out === '-')
      throw usageError('--out takes a folder.', 'Leave it out to print the files, secrets hidden.');
    const cluster = await this.loadCluster();
    const rendering = await this.operate((engine, options) => engine.render(cluster, { ...options, out }));
    for (const note of rendering.notes) this.output.note(note);
    this.output.print(renderingView(rendering));
    return rendering;
  }
}
