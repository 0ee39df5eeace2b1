import type { Cluster, LoadedCluster, SecretOptions } from '@k0sway/config';
import { type Command, Flags } from '@oclif/core';
import { K0swayCommand } from './command.js';
import { loadExtension, type NamedExtension } from './extensions.js';
import { configFlag, globalFlags } from './flags.js';

/** A command that reads the cluster file. */
export abstract class ClusterCommand<T extends typeof Command = typeof Command> extends K0swayCommand<T> {
  static override baseFlags = {
    ...globalFlags,
    config: configFlag,
    // k0sctl takes these on every command, so scripts pass them.
    force: Flags.boolean({ hidden: true }),
    'no-redact': Flags.boolean({ hidden: true, deprecated: { message: 'Secrets are always hidden.' } }),
  };

  /** Prints the file's warnings, and hides its secrets from all later output. */
  protected async load(options: SecretOptions = {}): Promise<LoadedCluster> {
    const { formatDiagnostic, loadCluster } = await import('@k0sway/config');
    const paths = this.flags.config as string[] | undefined;
    const vaults = Object.fromEntries(
      (await this.extensions()).flatMap((plugin) => Object.entries(plugin.vaults ?? {})),
    );
    const loaded = await loadCluster({
      vaults,
      ...options,
      paths,
      stdin: process.stdin,
      signal: this.signal,
    });
    if (loaded.cluster.hosts.some((host) => host.bootstrap)) await this.#resolveBootstrap(loaded);
    for (const secret of loaded.cluster.secrets) this.output.redactor.add(secret);
    for (const warning of loaded.warnings) this.output.warn(formatDiagnostic(warning));
    return loaded;
  }

  protected async loadCluster(options?: SecretOptions): Promise<Cluster> {
    return (await this.load(options)).cluster;
  }

  /** What the plugins add: vaults, checks and vetoes. */
  protected async extensions(): Promise<NamedExtension[]> {
    return (await Promise.all(this.config.getPluginsList().map(loadExtension))).flat();
  }

  /** A plugin reads the bootstrap configs, and replaces `loaded.cluster`. */
  async #resolveBootstrap(loaded: LoadedCluster): Promise<void> {
    const options = { loaded, signal: this.signal };
    const { failures } = await this.config.runHook('resolve_bootstrap', options, undefined, true);
    if (failures[0]) throw failures[0].error;
  }
}
