import { type Digests, fields } from '@k0sway/config';

/** The API has no field for the digest of the k0s binary. */
export const DIGEST_ANNOTATION = 'k0sway.io/sha256';
export const DIGEST_FORMS = 'a SHA-256 digest, or a list such as amd64=DIGEST,arm64=DIGEST';

export function parseDigests(values: readonly string[]): Digests | undefined {
  const items = values.flatMap((value) => value.split(',')).map((item) => item.trim());
  const [first = ''] = items;
  if (items.length === 1 && !first.includes('=')) return fields.digests.safeParse(first).data;
  const pairs = items.map((item) => item.split('='));
  if (pairs.some((pair) => pair.length !== 2)) return undefined;
  return fields.digests.safeParse(Object.fromEntries(pairs)).data;
}
