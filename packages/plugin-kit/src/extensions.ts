import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Extension } from '@k0sway/engine';
import { K0swayError, messageOf, type VaultProviders } from '@k0sway/secrets';
import type { Interfaces } from '@oclif/core';

/** The default export of the module that `k0sway.extension` names in a plugin's package.json. */
export interface PluginExtension extends Omit<Extension, 'name'> {
  /** By the name that a cluster file gives in `spec.vault`. */
  vaults?: VaultProviders;
}

export type NamedExtension = PluginExtension & Extension;

const PARTS = ['preflight', 'drift', 'reviewPlan', 'vaults'];

/** A plugin that cannot be loaded is an error: it may hold the rule that would have said no. */
export async function loadExtension({ name, root, pjson }: Interfaces.Plugin): Promise<NamedExtension[]> {
  const path = (pjson.k0sway as { extension?: string } | undefined)?.extension;
  if (path === undefined) return [];
  try {
    const module = (await import(pathToFileURL(join(root, path)).href)) as { default?: PluginExtension };
    return [{ ...checked(module.default), name }];
  } catch (error) {
    throw new K0swayError('plugin-broken', `The plugin ${name} cannot be loaded: ${messageOf(error)}`, {
      hint: `Build or mend it, or remove it with \`k0sway plugins uninstall ${name}\`.`,
      cause: error,
    });
  }
}

/** A misspelt check would otherwise never run. */
function checked(extension: PluginExtension | undefined): PluginExtension {
  const keys = Object.keys(extension ?? {});
  if (extension && keys.length > 0 && keys.every((key) => PARTS.includes(key))) return extension;
  throw new Error(
    `its default export must be a plain object with some of ${PARTS.join(', ')}, and nothing else.`,
  );
}
