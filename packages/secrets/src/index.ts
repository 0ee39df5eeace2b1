export { type IdentityOptions, ownRecipient } from './age/identity.js';
export { decryptStream, encryptStream } from './age/streams.js';
export { type ErrorKind, type ErrorOptions, isK0swayError, K0swayError, messageOf } from './error.js';
export { readIfPresent, replaceFile, updatePrivateFile } from './files.js';
export { openVault, rekeyVault } from './open-vault.js';
export { printable } from './printable.js';
export { Redactor } from './redactor.js';
export { isSensitive, type MaybeSensitive, REDACTED, reveal, Sensitive } from './sensitive.js';
export type { Vault, VaultOptions, VaultProvider, VaultProviders, VaultSettings } from './vault.js';
