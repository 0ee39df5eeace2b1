import type { KubernetesObject, Stack } from '@k0sway/config';
import { compare, fingerprint, isMap, snapshot } from '@k0sway/drift';
import { sameToTheApi } from '../kube/equivalent.js';
import { describeObject, named, objectFinder } from '../kube/identity.js';
import type { KubeObject } from '../kube/objects.js';
import { STACK_LABEL } from '../kube/paths.js';
import { type ClusterDifference, movedBy } from './difference.js';
import { REDACTED, type Sensitive } from '@k0sway/secrets';

const LAST_APPLIED = 'k0s.k0sproject.io/last-applied-configuration';
/** A shorter one would turn up by chance. */
const SHORTEST_SECRET = 4;
const TEXT_KINDS = ['ConfigMap', 'Secret'];

export function objectsOf(stack: Stack | undefined): KubernetesObject[] {
  return stack?.files.flatMap(({ objects }) => objects) ?? [];
}

/** What an author states and the server keeps. */
function statedPart(body: object): Record<string, unknown> {
  const { apiVersion, kind, status, metadata, stringData, ...rest } = body as Record<string, unknown>;
  const { labels, annotations } = isMap(metadata) ? metadata : {};
  const part = { ...rest, metadata: { labels, annotations } };
  if (!isMap(stringData)) return part;
  const encoded = Object.entries(stringData).map(
    ([key, text]) => [key, Buffer.from(String(text)).toString('base64')] as const,
  );
  return { ...part, data: { ...(isMap(rest.data) && rest.data), ...Object.fromEntries(encoded) } };
}

function lastApplied({ metadata }: KubeObject): Record<string, unknown> | undefined {
  try {
    return statedPart(JSON.parse(metadata.annotations?.[LAST_APPLIED] ?? '') as object);
  } catch {
    return undefined;
  }
}

/** Whether k0s has handed this very text of the object to the API. */
export function isApplied(object: KubernetesObject, live: KubeObject | undefined): boolean {
  const applied = live && lastApplied(live);
  return (
    applied !== undefined &&
    fingerprint(snapshot(applied)) === fingerprint(snapshot(statedPart(object.body.reveal())))
  );
}

/** `existed`: it was applied just as it is declared now. */
export function compareObject(
  object: KubernetesObject,
  live: KubeObject | undefined,
  existed: boolean,
): ClusterDifference[] {
  const key = describeObject(object);
  if (!live) return [movedBy(existed ? 'host' : 'file')(undefined, 'object', 'present', null, key)];
  const declared = statedPart(object.body.reveal());
  const applied = lastApplied(live) ?? (existed ? declared : undefined);
  const differences = compare({
    subject: 'object',
    key,
    declared,
    live: statedPart(live),
    recorded: applied && snapshot(applied),
    partial: true,
    secret: object.kind === 'Secret',
    equivalent: TEXT_KINDS.includes(object.kind) ? undefined : sameToTheApi,
  });
  // The text that was there may have come of a variable that the file no longer names.
  return differences.map((difference) =>
    object.inline && difference.moved !== 'host' && /"/.test(JSON.stringify(difference.actual))
      ? { ...difference, actual: REDACTED }
      : difference,
  );
}

/** Where a variable or a reference fills part of a value, the value that stood there before is as secret. */
export function withSecretsHidden(
  difference: ClusterDifference,
  secrets: readonly Sensitive[],
): ClusterDifference {
  const { expected, actual } = difference;
  if (expected === null || actual === null) return difference;
  const texts = [expected, actual].flat(Infinity).map(String);
  const holdsOne = secrets
    .map((secret) => secret.reveal())
    .some((secret) => secret.length >= SHORTEST_SECRET && texts.some((text) => text.includes(secret)));
  return holdsOne ? { ...difference, expected: REDACTED, actual: REDACTED } : difference;
}

/** Live objects that k0s will prune, as they carry the stack's label and are not in it. */
export function strayObjects(
  name: string,
  declared: readonly KubernetesObject[],
  live: readonly KubeObject[],
): KubeObject[] {
  const labelled = labelledObjects(name, live);
  const kept = new Set(declared.map(objectFinder(labelled)));
  return labelled.filter((object) => !kept.has(object));
}

/** Those that k0s counts as the stack's, without what only inherits the label from one of them. */
export function labelledObjects(name: string, live: readonly KubeObject[]): KubeObject[] {
  const labelled = live.filter(
    ({ kind = '', metadata }) =>
      metadata.labels?.[STACK_LABEL] === name &&
      !metadata.ownerReferences?.length &&
      !kind.startsWith('Endpoint'),
  );
  return [...new Map(labelled.map((object) => [describeObject(named(object)), object])).values()];
}
