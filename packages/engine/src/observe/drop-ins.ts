import { isMap } from '@k0sway/drift';
import { parse } from 'smol-toml';
import type { Sections } from '../host/sections.js';

/** `old`: only containerd 1 takes it. `new`: only containerd 2 heeds it. */
export type DropInFormat = 'old' | 'new' | 'either' | 'broken';

export function dropInFormat(text: string): DropInFormat {
  try {
    const { version = 3, plugins } = parse(text, { integersAsBigInt: 'asNeeded' });
    const names = Object.keys(isMap(plugins) ? plugins : {});
    if (version !== 3 || names.includes('io.containerd.grpc.v1.cri')) return 'old';
    return names.some((name) => name.startsWith('io.containerd.cri.v1.')) ? 'new' : 'either';
  } catch {
    return 'broken';
  }
}

/** Only the format is kept, as a drop-in may hold a registry's password. */
export function parseDropIns(
  sections: Sections,
  kind: 'drop-in' | 'original-drop-in',
): Record<string, DropInFormat> {
  const found = [...sections].filter(([name]) => name.startsWith(`${kind} `));
  return Object.fromEntries(found.map(([name, text]) => [name.slice(kind.length + 1), dropInFormat(text)]));
}
