import type { KubeconfigReceipt } from '@k0sway/engine';
import { type Block, type Output, usageError } from '@k0sway/plugin-kit';

/** Whether `--out -` asks for the secret itself on standard output. */
export function printsSecret(out: string | undefined, output: Output): boolean {
  if (out === '-' && output.isJson)
    throw usageError('`--out -` and --json both claim standard output.', 'Write to a file with --out PATH.');
  return out === '-';
}

export function receiptView({ server, sha256, path, mergedInto, vaultKey }: KubeconfigReceipt): Block[] {
  return [
    ...(path ? [`Wrote ${path}`] : []),
    ...(mergedInto ? [`Merged into ${mergedInto}`] : []),
    ...(vaultKey ? [`Stored in the vault as ${vaultKey}`] : []),
    `Server: ${server}`,
    `SHA-256: ${sha256}`,
  ];
}
