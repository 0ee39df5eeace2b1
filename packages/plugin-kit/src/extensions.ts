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

const PART_TYPES: Readonly<Record<string, string>> = {
  preflight: 'function',
  drift: 'function',
  reviewPlan: 'function',
  vaults: 'object',
};

/** A plugin that cannot be loaded is an error: it may hold the rule that would have said no. */
export async function loadExtension({ name, root, pjson }: Interfaces.Plugin): Promise<NamedExtension[]> {
  let file = join(root, 'package.json');
  try {
    const path = extensionPath(pjson.k0sway ?? {});
    if (path === undefined) return [];
    file = join(root, path);
    const module = (await import(pathToFileURL(file).href)) as { default?: PluginExtension };
    return [{ ...checked(module.default), name }];
  } catch (error) {
    throw new K0swayError(
      'plugin-broken',
      `The plugin ${name} cannot be loaded: ${file}: ${messageOf(error)}`,
      {
        hint: `${error instanceof SyntaxError ? `\`node ${file}\` shows the line. ` : ''}Build or mend it, or remove it with \`k0sway plugins uninstall ${name}\`.`,
        cause: error,
      },
    );
  }
}

/** A misspelt key would otherwise leave the extension out. */
function extensionPath(settings: unknown): string | undefined {
  if (isPlainObject(settings) && Object.keys(settings).every((key) => key === 'extension'))
    return (settings as { extension?: string }).extension;
  throw new Error('`k0sway` in its package.json must be { "extension": PATH }, and nothing else.');
}

/** A check that is misspelt, or is a method of a class, would otherwise never run. */
function checked(extension: PluginExtension | undefined): PluginExtension {
  const parts = Object.entries(extension ?? {}).filter(([, value]) => value !== undefined);
  const odd = parts.find(([key, value]) => typeof value !== PART_TYPES[key])?.[0];
  if (parts.length > 0 && odd === undefined && isPlainObject(extension)) return extension;
  throw new Error(
    `its default export must be a plain object with some of ${Object.keys(PART_TYPES).join(', ')}${odd ? `; its \`${odd}\` does not fit` : ''}.`,
  );
}

function isPlainObject(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}
