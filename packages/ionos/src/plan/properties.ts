import { isDeepStrictEqual } from 'node:util';
import { IMMUTABLE, type Lan, type Properties, WRITABLE } from '../pool.js';
import { inUtc } from '../window.js';

export type Wanted = Partial<Properties>;

export interface Change {
  field: keyof Properties;
  from: unknown;
  to: unknown;
  /** Only a new pool can have this value. */
  immutable: boolean;
}

/** The pool as it should be: what was asked for, over what it has now. */
export function overlay(current: Wanted, wanted: Wanted): Wanted {
  const target = canonical({
    availability_zone: 'AUTO',
    ...current,
    ...wanted,
    lans: wanted.lans?.map((lan) => ({ ...sameLan(lan, current, wanted), ...lan })) ?? current.lans,
  });
  if (satisfies(current.k8s_version, wanted.k8s_version)) target.k8s_version = current.k8s_version;
  if (target.auto_scaling) {
    const { min_node_count: least = 0, max_node_count: most = 0 } = target.auto_scaling;
    target.node_count = Math.min(most, Math.max(least, current.node_count ?? wanted.node_count ?? least));
  }
  return target;
}

export function changesBetween(current: Wanted, target: Wanted): Change[] {
  const before = canonical(current);
  return WRITABLE.filter((field) => !isDeepStrictEqual(before[field], target[field])).map((field) => ({
    field,
    from: before[field] ?? null,
    to: target[field] ?? null,
    immutable: IMMUTABLE.includes(field),
  }));
}

/** Every mutable field, since the API does not say whether it keeps those that a PUT omits. */
export function updateBody(current: Properties, target: Wanted): object {
  const body = Object.entries(target).filter(([field]) => !IMMUTABLE.some((fixed) => fixed === field));
  // The API refuses zeros here; nulls turn autoscaling off.
  const off = current.auto_scaling?.max_node_count
    ? { min_node_count: null, max_node_count: null }
    : undefined;
  const emptied = current.public_ips?.length ? [] : undefined;
  return {
    ...Object.fromEntries(body),
    auto_scaling: target.auto_scaling ?? off,
    public_ips: target.public_ips ?? emptied,
    lans: target.lans ?? [],
    labels: target.labels ?? {},
    annotations: target.annotations ?? {},
  };
}

export function isOlder(version: string, other: string): boolean {
  return version.localeCompare(other, 'en', { numeric: true }) < 0;
}

/** Maintenance raises the patch version, and that is not a difference to undo. */
function satisfies(running: string | undefined, wanted: string | undefined): boolean {
  if (!running || !wanted) return false;
  const minorOf = (version: string): string => version.split('.', 2).join('.');
  return minorOf(running) === minorOf(wanted) && !isOlder(running, wanted);
}

/** A LAN's id means something only inside its data center. */
function sameLan({ id }: Lan, current: Wanted, wanted: Wanted): Lan | undefined {
  const moves = wanted.datacenter_id !== undefined && wanted.datacenter_id !== current.datacenter_id;
  return moves ? undefined : current.lans?.find((lan) => lan.id === id);
}

/** The writable fields in a form that compares equal when the meaning is equal. Empty ones are left out. */
function canonical(properties: Wanted): Wanted {
  const { lans, public_ips, maintenance_window, auto_scaling } = properties;
  const sorted: Wanted = {
    ...properties,
    auto_scaling: auto_scaling?.max_node_count ? auto_scaling : undefined,
    maintenance_window: maintenance_window && inUtc(maintenance_window),
    public_ips: public_ips?.toSorted(),
    lans: lans?.map(canonicalLan).sort((a, b) => a.id - b.id),
  };
  return Object.fromEntries(
    WRITABLE.filter((field) => !isEmpty(sorted[field])).map((field) => [field, sorted[field]]),
  );
}

function canonicalLan({ routes = [], ...lan }: Lan): Lan {
  return { ...lan, routes: routes.toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b))) };
}

function isEmpty(value: unknown): boolean {
  return value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}
