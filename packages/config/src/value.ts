import { isSensitive } from '@k0sway/secrets';
import type { Value, ValueMap } from './cluster.js';

export function isValueList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function isValueMap(value: Value | undefined): value is ValueMap {
  return typeof value === 'object' && value !== null && !isValueList(value) && !isSensitive(value);
}

export function valueAt(config: Value | undefined, ...path: string[]): Value | undefined {
  return path.reduce<Value | undefined>(
    (value, key) => (isValueMap(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    config,
  );
}

export function listAt(config: Value | undefined, ...path: string[]): readonly Value[] {
  const value = valueAt(config, ...path);
  return isValueList(value) ? value : [];
}

export function withValueAt(config: Value | undefined, [key, ...rest]: string[], value: Value): ValueMap {
  const map = isValueMap(config) ? config : {};
  if (key === undefined) return map;
  return { ...map, [key]: rest.length === 0 ? value : withValueAt(map[key], rest, value) };
}

type Leaf = Exclude<Value, ValueMap | readonly Value[]>;

/** Replaces each leaf, or drops it where `replace` returns nothing. Lists add nothing to the path. */
export function mapLeaves(
  config: ValueMap,
  replace: (leaf: Leaf, path: string) => Value | undefined,
): ValueMap {
  function visit(value: Value | undefined, path: string): Value | undefined {
    if (isValueMap(value)) return visitMap(value, `${path}.`);
    if (isValueList(value))
      return value.map((item) => visit(item, path)).filter((item) => item !== undefined);
    return value === undefined ? undefined : replace(value, path);
  }
  function visitMap(map: ValueMap, prefix: string): ValueMap {
    const entries = Object.entries(map).map(([key, value]) => [key, visit(value, prefix + key)] as const);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  return visitMap(config, '');
}
