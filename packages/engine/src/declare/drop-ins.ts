import { readFile } from 'node:fs/promises';
import { reveal } from '@k0sway/secrets';
import type { WantedFile } from '../artifacts/artifact.js';
import { isDropIn } from '../artifacts/destinations.js';
import { type DropInFormat, dropInFormat } from '../observe/drop-ins.js';
import type { HostFacts } from '../observe/facts.js';

/** The drop-ins whose content a run replaces or adds, by path. The format of one that the host fetches is unknown. */
export type NewDropIns = ReadonlyMap<string, DropInFormat | undefined>;

export async function newDropIns(files: readonly WantedFile[], facts: HostFacts): Promise<NewDropIns> {
  const formats = new Map<string, DropInFormat | undefined>();
  for (const {
    destination,
    artifact: { origin, sha256 },
  } of files) {
    if (!isDropIn(destination) || (sha256 && sha256 === facts.files[destination]?.sha256)) continue;
    if (origin.from === 'data') formats.set(destination, dropInFormat(reveal(origin.data)));
    else if (origin.from === 'path')
      formats.set(destination, dropInFormat(await readFile(origin.path, 'utf8')));
    else formats.set(destination, undefined);
  }
  return formats;
}
