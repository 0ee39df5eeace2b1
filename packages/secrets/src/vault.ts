import type { Sensitive } from './sensitive.js';

/** Somewhere to keep secrets by key. */
export interface Vault {
  /** Resolves to `undefined` when the key is not there. */
  get(key: string, signal?: AbortSignal): Promise<Sensitive | undefined>;
  set(key: string, value: Sensitive, signal?: AbortSignal): Promise<void>;
}

export type VaultSettings =
  | {
      type: 'age';
      /** Absolute path of the encrypted file. */
      path: string;
      /** Public keys of colleagues who can open it too. */
      recipients: readonly string[];
    }
  | {
      type: 'hashicorp';
      /** Defaults to `VAULT_ADDR`. */
      address?: string;
      /** Where the KV v2 engine is mounted. */
      mount: string;
      namespace?: string;
    }
  | { type: 'plugin'; name: string; vault: Vault };

/** Opens a kind of vault of your own. It should touch nothing until the vault is used. */
export type VaultProvider = (
  settings: Readonly<Record<string, unknown>>,
  surroundings: { env: NodeJS.ProcessEnv; directory: string },
) => Vault;

export type VaultProviders = Readonly<Record<string, VaultProvider>>;

export type AgeSettings = Extract<VaultSettings, { type: 'age' }>;
export type HashicorpSettings = Extract<VaultSettings, { type: 'hashicorp' }>;

export interface VaultOptions {
  /** Defaults to `process.env`. */
  env?: NodeJS.ProcessEnv;
}
