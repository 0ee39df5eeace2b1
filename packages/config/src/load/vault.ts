import {
  isK0swayError,
  isSensitive,
  K0swayError,
  messageOf,
  type Vault,
  type VaultSettings,
} from '@k0sway/secrets';
import { vaultSchema } from '../schema/vault.js';
import { soundPart } from '../yaml/check.js';
import { nodeAt, type YamlNode } from '../yaml/node.js';
import { localPath, type Surroundings } from './context.js';
import type { SecretOptions } from './secret-reader.js';

/** Absent when it has faults, which are then in the report. A caller's own vault is the cluster's from then on. */
export function readVault(
  node: YamlNode,
  surroundings: Surroundings,
  { vault: given, vaults: providers = {} }: SecretOptions,
): VaultSettings | undefined {
  if (given) return foreign('given', given);
  const fields = soundPart(vaultSchema, node);
  if (!fields || fields.type === 'hashicorp') return fields;
  if (fields.type !== 'plugin')
    return { type: 'age', path: localPath(fields.path, surroundings), recipients: fields.recipients };

  const { env, directory, report } = surroundings;
  const { name, settings } = fields;
  const provider = Object.hasOwn(providers, name) ? providers[name] : undefined;
  try {
    if (provider) return foreign(name, provider(settings, { env, directory }));
    const known = Object.keys(providers).join(', ') || 'none';
    report.error(nodeAt(node, 'name'), `no plugin adds a vault "${name}" (installed: ${known})`);
  } catch (error) {
    report.error(node, `the vault "${name}" cannot be opened: ${messageOf(error)}`);
  }
  return undefined;
}

/** Somebody else's vault, whose failures name it and the key. */
function foreign(name: string, vault: Vault): VaultSettings {
  const explained = async <T>(what: string, work: () => Promise<T>): Promise<T> => {
    try {
      return await work();
    } catch (error) {
      if (isK0swayError(error)) throw error;
      throw new K0swayError('vault-failed', `The vault "${name}" could not ${what}: ${messageOf(error)}`, {
        cause: error,
      });
    }
  };
  const get: Vault['get'] = (key, signal) =>
    explained(`read ${key}`, async () => {
      const secret = await vault.get(key, signal);
      if (secret === undefined || isSensitive(secret)) return secret;
      throw new TypeError('its `get` must give a Sensitive, or undefined.');
    });
  const set: Vault['set'] = (key, value, signal) =>
    explained(`write ${key}`, () => vault.set(key, value, signal));
  return { type: 'plugin', name, vault: { get, set } };
}
