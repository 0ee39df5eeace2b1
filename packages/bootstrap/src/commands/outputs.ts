import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { usageError } from '@k0sway/plugin-kit';
import { type Sensitive, updatePrivateFile, type Vault } from '@k0sway/secrets';
import type { Rendering } from '../render/render.js';

type Format = 'cloud-config' | 'secret';

export interface OutputDocument {
  name: string;
  suffix: string;
  text: Sensitive;
  /** It goes beside the data that was asked for. */
  beside?: boolean;
}

export interface Saved {
  name: string;
  path?: string;
  vaultKey?: string;
}

export function documentsOf({ rendered, tunnelServer }: Rendering, format: Format): OutputDocument[] {
  const documents = rendered.map(({ name, cloudConfig, manifests }) =>
    format === 'secret'
      ? { name, suffix: '.secret.yaml', text: manifests }
      : { name, suffix: '.user-data', text: cloudConfig },
  );
  if (!tunnelServer) return documents;
  return [
    ...documents,
    { name: rendered[0]?.name ?? '', suffix: '.tunnel.yaml', text: tunnelServer, beside: true },
  ];
}

/** Checked before a token is made, which would otherwise be left over. */
export async function checkFolder(
  { out, format }: { out?: string; format: Format },
  count: number,
): Promise<void> {
  if (count === 1 || out === undefined) return;
  const isSingle =
    out === '-' ? format === 'cloud-config' : (await stat(out).catch(() => undefined))?.isFile();
  if (isSingle)
    throw usageError(
      `There are ${count} configs, and --out has room for one.`,
      'Give it a folder, or choose with --name.',
    );
}

export async function saveToFiles(
  documents: readonly OutputDocument[],
  out = '.',
  signal: AbortSignal,
): Promise<Saved[]> {
  const isFolder =
    areSeveral(documents) || out.endsWith('/') || (await stat(out).catch(() => undefined))?.isDirectory();
  const saved: Saved[] = [];
  for (const { name, suffix, text, beside } of documents) {
    const path = resolve(isFolder ? join(out, name + suffix) : out + (beside ? suffix : ''));
    await updatePrivateFile(path, () => text.reveal(), signal);
    saved.push({ name, path });
  }
  return saved;
}

export async function saveToVault(
  documents: readonly OutputDocument[],
  vault: Vault,
  key: string,
  signal: AbortSignal,
): Promise<Saved[]> {
  const several = areSeveral(documents);
  const saved: Saved[] = [];
  for (const { name, text, beside } of documents) {
    const vaultKey = `${several ? `${key}/${name}` : key}${beside ? '-tunnel' : ''}`;
    await vault.set(vaultKey, text, signal);
    saved.push({ name, vaultKey });
  }
  return saved;
}

function areSeveral(documents: readonly OutputDocument[]): boolean {
  return documents.filter(({ beside }) => !beside).length > 1;
}
