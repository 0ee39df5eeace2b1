import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from './object.js';

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** RFC 7386. */
export function mergePatch<T>(target: T, patch: unknown): T {
  if (!isMap(patch)) return patch as T;
  const merged = new Map(Object.entries(isMap(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged) as T;
}

/** The merge patch that sets `wanted`, and removes what only `previous` had. */
function patchBetween(previous: unknown, wanted: unknown): unknown {
  if (!isMap(previous) || !isMap(wanted)) return wanted;
  return Object.fromEntries<unknown>([
    ...Object.keys(previous).map((key) => [key, null] as const),
    ...Object.entries(wanted).map(([key, value]) => [key, patchBetween(previous[key], value)] as const),
  ]);
}

/** Client-side apply: notes the object in an annotation, and drops the fields that the last note had. */
export function applyPatch(live: KubeObject | undefined, wanted: KubeObject, annotation: string): KubeObject {
  const previous: unknown = JSON.parse(live?.metadata.annotations?.[annotation] ?? '{}');
  const annotations = { [annotation]: `${JSON.stringify(wanted)}\n` };
  const patch = patchBetween(previous, wanted) as KubeObject;
  return {
    ...patch,
    metadata: { ...patch.metadata, annotations: { ...patch.metadata.annotations, ...annotations } },
  };
}

/** Equal once stored as JSON, which drops undefined fields. */
export function isSame(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify([one])), JSON.parse(JSON.stringify([other])));
}
