import type { LoadedCluster } from '@k0sway/config';
import { BootstrapController } from './commands/controller.js';
import { BootstrapRender } from './commands/render.js';

export const commands = {
  'bootstrap:controller': BootstrapController,
  'bootstrap:render': BootstrapRender,
};

/** The `resolve_bootstrap` hook, which runs when a host of the cluster file names a bootstrap config. */
export async function resolveBootstrap({
  loaded,
  signal,
}: {
  loaded: LoadedCluster;
  signal: AbortSignal;
}): Promise<void> {
  const { resolveBootstrapConfigs } = await import('./hosts/resolve.js');
  loaded.cluster = await resolveBootstrapConfigs(loaded.cluster, {
    signal,
    onWarning: (warning) => loaded.warnings.push(warning),
  });
}
