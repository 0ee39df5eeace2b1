import { isSensitive, Sensitive } from '@k0sway/secrets';

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isSensitive(value);
}

/** The path of a map's entry. Keys that could be mistaken for a path are quoted. */
export function childPath(parent: string, key: string): string {
  const segment = /^[^.[\]"]+$/.test(key) ? key : JSON.stringify(key);
  return parent === '' ? segment : `${parent}.${segment}`;
}

/**
 * A value's leaves by path. Nulls, empty maps and empty lists have none. Maps in a list go by their `name`
 * where they have one, so that a moved or inserted item leaves the others' paths alone. Each leaf
 * of a secret is a secret.
 */
export function leaves(value: unknown, path = '', found = new Map<string, unknown>()): Map<string, unknown> {
  if (value === undefined || value === null) return found;
  if (isSensitive(value)) {
    for (const [place, leaf] of leaves(value.reveal(), path)) found.set(place, new Sensitive(leaf));
  } else if (isMap(value)) {
    for (const [key, child] of Object.entries(value)) leaves(child, childPath(path, key), found);
  } else if (Array.isArray(value) && value.every(isMap)) {
    const taken = new Set<string>();
    value.forEach((item, index) => {
      const label = typeof item.name === 'string' && !taken.has(item.name) ? item.name : `#${index}`;
      taken.add(label);
      leaves(item, `${path}[${label}]`, found);
    });
  } else {
    found.set(path, value);
  }
  return found;
}

export function holdsSecret(value: unknown): boolean {
  return isSensitive(value) || (typeof value === 'object' && Object.values(value ?? {}).some(holdsSecret));
}

/** A copy with every secret unwrapped and every map's keys sorted. */
export function plain(value: unknown): unknown {
  if (isSensitive(value)) return plain(value.reveal());
  if (Array.isArray(value)) return value.map(plain);
  if (!isMap(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, plain(value[key])]));
}
