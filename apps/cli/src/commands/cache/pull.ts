import type { CachedFile } from '@k0sway/engine';
import { EngineCommand, Flags } from '@k0sway/plugin-kit';

export class CachePull extends EngineCommand<typeof CachePull> {
  static override summary = 'Download all that the file needs, so that apply needs no internet.';
  static override description =
    'Contacts no host. The cache is K0SWAY_CACHE_DIR, or k0sway under XDG_CACHE_HOME.';
  static override examples = ['k0sway cache pull', 'k0sway cache pull --arch amd64 --arch arm64'];
  static override flags = {
    arch: Flags.option({
      options: ['amd64', 'arm64', 'arm', 'riscv64'] as const,
      multiple: true,
      summary: 'Default: those that the file has digests for, else amd64.',
    })(),
  };

  async run(): Promise<{ files: CachedFile[] }> {
    const cluster = await this.loadCluster();
    const files = await this.operate((engine, options) =>
      engine.pullCache(cluster, { ...options, architectures: this.flags.arch }),
    );
    const rows = files.map(({ name, arch, path }) => [name, arch, path]);
    this.output.print(
      files.length > 0 ? [{ head: ['name', 'arch', 'path'], rows }] : 'The file needs no download.',
    );
    return { files };
  }
}
