import { messageOf, type VaultProviders, type VaultSettings } from '@k0sway/secrets';
import { vaultSchema } from '../schema/vault.js';
import { soundPart } from '../yaml/check.js';
import { nodeAt, type YamlNode } from '../yaml/node.js';
import { localPath, type Surroundings } from './context.js';

/** Absent when it has faults, which are then in the report. */
export function readVault(
  node: YamlNode,
  surroundings: Surroundings,
  providers: VaultProviders = {},
): VaultSettings | undefined {
  const fields = soundPart(vaultSchema, node);
  if (!fields || fields.type === 'hashicorp') return fields;
  if (fields.type !== 'plugin')
    return { type: 'age', path: localPath(fields.path, surroundings), recipients: fields.recipients };

  const { env, directory, report } = surroundings;
  const { name, settings } = fields;
  const provider = Object.hasOwn(providers, name) ? providers[name] : undefined;
  try {
    if (provider) return { type: 'plugin', name, vault: provider(settings, { env, directory }) };
    const known = Object.keys(providers).join(', ') || 'none';
    report.error(nodeAt(node, 'name'), `no plugin adds a vault "${name}" (installed: ${known})`);
  } catch (error) {
    report.error(node, `the vault "${name}" cannot be opened: ${messageOf(error)}`);
  }
  return undefined;
}
