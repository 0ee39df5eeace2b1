import { join, resolve } from 'node:path';
import type { Rendering } from '@k0sway/config';
import { ClusterCommand, Flags, type RenderedConfig, renderingView, usageError } from '@k0sway/plugin-kit';
import { updatePrivateFile } from '@k0sway/secrets';

export class Render extends ClusterCommand<typeof Render> {
  static override summary = "Show each controller's k0s.yaml and manifest layout, offline.";
  static override description =
    'Secrets are hidden in what is printed. Only the files under --out hold them.';
  static override examples = ['k0sway render', 'k0sway render --out rendered'];
  static override flags = {
    out: Flags.string({ char: 'o', helpValue: 'DIR', summary: 'Write DIR/HOST/k0s.yaml, with mode 0600.' }),
  };

  async run(): Promise<Omit<Rendering, 'configs'> & { configs: RenderedConfig[] }> {
    const { out } = this.flags;
    if (out === '-')
      throw usageError('--out takes a folder.', 'Leave it out to print the files, secrets hidden.');
    const { renderCluster } = await import('@k0sway/config');
    const rendering = renderCluster(await this.loadCluster());
    const configs: RenderedConfig[] = [];
    for (const { host, text, redacted, sha256 } of rendering.configs) {
      const path = out && join(resolve(out), host.replace(/^\.|\//g, '_'), 'k0s.yaml');
      if (path) await updatePrivateFile(path, () => text.reveal(), this.signal);
      configs.push({ host, sha256, redacted, path });
    }
    for (const note of rendering.notes) this.output.note(note);
    this.output.print(renderingView(configs, rendering.manifests));
    return { ...rendering, configs };
  }
}
