import { register } from 'node:module';
import { K0swayError } from '@k0sway/secrets';
import { Config } from '@oclif/core';
import type { RegisteredPlugin } from './registry.js';

export function lendLibraries(): void {
  register('./resolve-hook.js', import.meta.url);
}

/** oclif passes over a plugin that it cannot load. That one may hold the rule that would have said no. */
export async function loadWithPlugins(
  root: string,
  registered: readonly RegisteredPlugin[],
): Promise<Config> {
  lendLibraries();
  const config = await Config.load(root);
  const missing = registered.find(({ name }) => !config.plugins.has(name));
  if (!missing) return config;
  throw new K0swayError(
    'plugin-broken',
    `The plugin ${missing.name} cannot be loaded from ${missing.root}.`,
    {
      hint: `Put it back, or remove it with \`k0sway plugins uninstall ${missing.name}\`.`,
    },
  );
}
