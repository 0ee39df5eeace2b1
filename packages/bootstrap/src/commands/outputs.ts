import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Output, usageError } from '@k0sway/plugin-kit';
import { type OutputKind, requireReplaceable, saveOutput, type Sensitive, type Vault } from '@k0sway/secrets';
import type { Rendering } from '../render/render.js';

const SUFFIXES = { 'cloud-config': '.user-data', secret: '.secret.yaml', tunnel: '.tunnel.yaml' };

const USER_DATA = /^ *- sh .*k0s-bootstrap\.sh'? \|\| exit 1$/m;
const MANIFESTS = /^ +(app\.kubernetes\.io\/component: bootstrap|name: \S+-frps)$/m;
const EARLIER_OUTPUT: OutputKind = {
  name: 'bootstrap data',
  matches: (text) => USER_DATA.test(text) || MANIFESTS.test(text),
};

export interface Destination {
  format: 'cloud-config' | 'secret';
  /** A file, a folder or `-`. */
  out?: string;
  vault?: { store: Vault; key: string };
}

export interface Saved {
  name: string;
  path?: string;
  vaultKey?: string;
}

interface Item {
  name: string;
  /** A tunnel's server goes beside the data that was asked for. */
  kind: keyof typeof SUFFIXES;
  text: Sensitive;
}

/** Checked before a token is made, which would otherwise be left over. */
export async function checkRoom({ out, format }: Destination, count: number): Promise<void> {
  if (count === 1 || out === undefined) return;
  const holdsOne = out === '-' ? format === 'cloud-config' : (await statIfPresent(out))?.isFile();
  if (!holdsOne) return;
  throw usageError(
    `There are ${count} configs, and --out has room for one.`,
    'Give it a folder, or choose with --name.',
  );
}

/** Prints the data, or saves it and says where. */
export async function deliver(
  rendering: Rendering,
  { format, out = '.', vault }: Destination,
  output: Output,
  signal: AbortSignal,
): Promise<Saved[]> {
  const items = itemsOf(rendering, format);
  if (out === '-') {
    // Manifests make one stream, but user data must stand alone.
    const printed = items.filter(({ kind }) => kind !== 'tunnel' || format === 'secret');
    if (printed.length < items.length)
      output.warn("The tunnel's server is left out. Write to a file to get it.");
    output.reveal(printed.map(({ text }) => text.reveal()).join('---\n'));
    return [];
  }
  const several = rendering.rendered.length > 1;
  const saved: Saved[] = [];
  for (const item of items) {
    if (vault) {
      const vaultKey = vaultKeyOf(item, vault.key, several);
      requireReplaceable(
        `The vault's ${vaultKey}`,
        (await vault.store.get(vaultKey, signal))?.reveal(),
        EARLIER_OUTPUT,
      );
      await vault.store.set(vaultKey, item.text, signal);
      output.print(`Stored ${vaultKey} in the vault`);
      saved.push({ name: item.name, vaultKey });
    } else {
      const path = await pathOf(item, out, several);
      await saveOutput(path, item.text.reveal(), EARLIER_OUTPUT, signal);
      output.print(`Wrote ${path}`);
      saved.push({ name: item.name, path });
    }
  }
  return saved;
}

function itemsOf({ rendered, tunnelServer }: Rendering, format: Destination['format']): Item[] {
  const items = rendered.map(({ name, cloudConfig, manifests }): Item => ({
    name,
    kind: format,
    text: format === 'secret' ? manifests : cloudConfig,
  }));
  if (tunnelServer) items.push({ name: rendered[0]?.name ?? '', kind: 'tunnel', text: tunnelServer });
  return items;
}

async function pathOf({ name, kind }: Item, out: string, several: boolean): Promise<string> {
  const isFolder = several || out.endsWith('/') || (await statIfPresent(out))?.isDirectory();
  if (isFolder) return resolve(out, name + SUFFIXES[kind]);
  return resolve(kind === 'tunnel' ? out + SUFFIXES.tunnel : out);
}

function vaultKeyOf({ name, kind }: Item, key: string, several: boolean): string {
  const stem = several ? `${key}/${name}` : key;
  return kind === 'tunnel' ? `${stem}-tunnel` : stem;
}

function statIfPresent(path: string): Promise<Stats | undefined> {
  return stat(path).catch(() => undefined);
}
