import { createHash } from 'node:crypto';
import { holdsSecret, leaves, plain } from './leaves.js';

/** A digest for each leaf of a value: enough to tell later which side moved, without keeping the value. */
export type Snapshot = Readonly<Record<string, string>>;

const SECRET_MARK = '!';

/** Equal for values that mean the same, whatever their key order and whether or not they are wrapped. */
export function fingerprint(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(plain(value) ?? null))
    .digest('hex')
    .slice(0, 24);
}

export function snapshot(value: unknown): Snapshot {
  return Object.fromEntries(
    [...leaves(value)].map(([path, leaf]) => [
      path,
      fingerprint(leaf) + (holdsSecret(leaf) ? SECRET_MARK : ''),
    ]),
  );
}

export function recordedAt(
  recorded: Snapshot | undefined,
  path: string,
): { digest?: string; secret: boolean } {
  const entry = recorded && Object.hasOwn(recorded, path) ? recorded[path] : undefined;
  return { digest: entry?.replace(SECRET_MARK, ''), secret: entry?.endsWith(SECRET_MARK) ?? false };
}
