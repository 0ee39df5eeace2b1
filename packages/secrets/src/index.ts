export { type ErrorKind, type ErrorOptions, isK0swayError, K0swayError, messageOf } from './error.js';
export { isSensitive, type MaybeSensitive, REDACTED, reveal, Sensitive } from './sensitive.js';
export type { Vault, VaultSettings } from './vault.js';
