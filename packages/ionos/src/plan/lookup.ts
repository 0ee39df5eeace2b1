import { didYouMean } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import { isLeaving, type Named, type NodePool } from '../pool.js';

type Kind = 'cluster' | 'data center' | 'node pool';

/** An id beats a name, and names match exactly. */
export function matching<T extends Named>(items: readonly T[], key: string | undefined): T[] {
  const byId = items.filter(({ id }) => id === key?.toLowerCase());
  return byId.length > 0 ? byId : items.filter(({ properties }) => properties.name === key);
}

/** A pool on its way out counts only when no other has its name. */
export function matchingPools(pools: readonly NodePool[], key: string | undefined): NodePool[] {
  const matches = matching(pools, key);
  return matches.every(isLeaving) ? matches.slice(0, 1) : matches.filter((pool) => !isLeaving(pool));
}

export function atMostOne<T extends Named>(kind: Kind, matches: readonly T[]): T | undefined {
  if (matches.length <= 1) return matches[0];
  const ids = matches.map(({ id }) => id).join(', ');
  throw refuse(
    'ionos-ambiguous-name',
    `More than one ${kind} is named "${matches[0]?.properties.name}": ${ids}.`,
    'Give the id of the one that you mean.',
  );
}

export function findOne<T extends Named>(kind: Kind, items: readonly T[], key: string): T {
  const found = atMostOne(kind, matching(items, key));
  if (!found) throw notFound(kind, items, key);
  return found;
}

export function notFound(kind: Kind, items: readonly Named[], key: string): K0swayError {
  const names = items.flatMap(({ properties }) => properties.name ?? []);
  return new K0swayError('ionos-not-found', `There is no ${kind} "${key}"${didYouMean(key, names) || '.'}`);
}

export function refuse(code: string, message: string, hint: string): K0swayError {
  return new K0swayError(code, message, { kind: 'refused', hint });
}
