import { register } from 'node:module';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { Config, Plugin } from '@oclif/core';
import type { RegisteredPlugin } from './registry.js';

export function lendLibraries(): void {
  register('./resolve-hook.js', import.meta.url);
}

/** Left to itself, oclif passes over a plugin or a command that it cannot load. */
export async function loadStrictly(root: string): Promise<Plugin> {
  const plugin = new Plugin({ root, type: 'link', errorOnManifestCreate: true });
  await plugin.load();
  return plugin;
}

/** A plugin that does not load is an error: it may hold the rule that would have said no. */
export async function loadWithPlugins(
  root: string,
  registered: readonly RegisteredPlugin[],
): Promise<Config> {
  lendLibraries();
  for (const plugin of registered) {
    await loadStrictly(plugin.root).catch((error: unknown) => {
      throw broken(plugin, messageOf(error));
    });
  }
  const config = await Config.load(root);
  const renamed = registered.find(({ name }) => !config.plugins.has(name));
  if (renamed) throw broken(renamed, 'its package has another name now.');
  return config;
}

function broken({ name, root }: RegisteredPlugin, cause: string): K0swayError {
  return new K0swayError('plugin-broken', `The plugin ${name} cannot be loaded from ${root}: ${cause}`, {
    hint: `Mend it, or remove it with \`k0sway plugins uninstall ${name}\`.`,
  });
}
