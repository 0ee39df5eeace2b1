import { AgeVault } from './age/vault.js';
import { K0swayError } from './error.js';
import { HashicorpVault } from './hashicorp/vault.js';
import type { Vault, VaultOptions, VaultSettings } from './vault.js';

/** Touches no file and no server until the vault is used. */
export function openVault(settings: VaultSettings, { env = process.env }: VaultOptions = {}): Vault {
  if (settings.type === 'plugin') return settings.vault;
  return settings.type === 'age' ? new AgeVault(settings, env) : new HashicorpVault(settings, env);
}

export interface RekeyOptions extends VaultOptions {
  /** Asked when readers would be locked out. Without its yes, that is refused. */
  confirm?: (lockedOut: readonly string[]) => Promise<boolean>;
}

/** Encrypts an age vault anew for the caller and `settings.recipients` alone, and returns them all. */
export async function rekeyVault(
  settings: VaultSettings,
  { env = process.env, confirm }: RekeyOptions = {},
): Promise<string[]> {
  if (settings.type !== 'age') {
    throw new K0swayError('vault-not-age', 'Only an age vault has recipients.', {
      kind: 'usage',
      hint: 'Change who can read this vault with its own policies.',
    });
  }
  const vault = new AgeVault(settings, env);
  const lockedOut = await vault.unlistedReaders();
  return vault.rekey(lockedOut.length > 0 && (await confirm?.(lockedOut)) ? lockedOut : []);
}
