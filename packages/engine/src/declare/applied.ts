import {
  type Flags,
  listAt,
  normaliseFlags,
  type Stack,
  valueAt,
  type ValueMap,
  withValueAt,
} from '@k0sway/config';
import { fingerprint, type Snapshot, snapshot } from '@k0sway/drift';
import { isSensitive, Sensitive, type MaybeSensitive } from '@k0sway/secrets';
import type { WantedFile } from '../artifacts/artifact.js';
import { sha256 } from '../digest.js';
import { readAtStartPart } from './k0s-config.js';

// The forms in which things are compared and recorded.

export function flagsForm(flags: Flags, secret: readonly string[] = []): Record<string, MaybeSensitive> {
  return Object.fromEntries(
    Object.entries(normaliseFlags(flags)).map(([name, [value = '']]) => [
      `--${name}`,
      secret.includes(name) ? new Sensitive(value) : value,
    ]),
  );
}

/** SANs need only be covered, so they are compared apart from the rest. */
export function configForm(config: ValueMap | undefined, dynamic: boolean): ValueMap {
  const read = dynamic ? readAtStartPart(config) : { spec: valueAt(config, 'spec') };
  return listAt(read, 'spec', 'api', 'sans').length > 0
    ? withValueAt(read, ['spec', 'api', 'sans'], null)
    : read;
}

export function fileForm({ artifact: { origin, sha256: digest }, mode, user, group }: WantedFile): ValueMap {
  const secret = origin.from === 'data' && isSensitive(origin.data);
  return {
    sha256: digest && secret ? new Sensitive(digest) : digest,
    source: digest === undefined && 'url' in origin ? fingerprint(origin.url) : undefined,
    mode: modeText(mode),
    user,
    group,
  };
}

export function modeText(mode: number): string {
  return mode.toString(8).padStart(4, '0');
}

export function stackForm({ files }: Stack): Record<string, string> {
  return Object.fromEntries(files.map(({ name, content }) => [name, sha256(content.reveal())]));
}

export function fileSnapshots(files: readonly WantedFile[]): Record<string, Snapshot> {
  return Object.fromEntries(files.map((file) => [file.destination, snapshot(fileForm(file))]));
}
