import type { KubeconfigReceipt } from '@k0sway/engine';
import { type Block, type Output, toned, usageError } from '@k0sway/plugin-kit';

/** Whether `--out -` asks for the secret itself on standard output. */
export function printsSecret(out: string | undefined, output: Output): boolean {
  if (out === '-' && output.isJson)
    throw usageError('`--out -` and --json both claim standard output.', 'Write to a file with --out PATH.');
  return out === '-';
}

export function credentialView({ credential }: KubeconfigReceipt): Block[] {
  if (!credential) return [];
  const { issued, user, groups, expiresAt } = credential;
  const holder = issued
    ? `a new certificate for ${user}`
    : toned('yellow', `the cluster admin's own certificate (${user})`);
  return [['Credential: ', holder], `Groups: ${groups.join(', ') || 'none'}`, `Expires: ${expiresAt}`];
}

export function receiptView(receipt: KubeconfigReceipt): Block[] {
  const { server, sha256, path, mergedInto, vaultKey } = receipt;
  return [
    ...(path ? [`Wrote ${path}`] : []),
    ...(mergedInto ? [`Merged into ${mergedInto}`] : []),
    ...(vaultKey ? [`Stored in the vault as ${vaultKey}`] : []),
    ...credentialView(receipt),
    `Server: ${server}`,
    `SHA-256: ${sha256}`,
  ];
}
