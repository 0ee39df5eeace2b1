import type { KubernetesObject } from '@k0sway/config';
import type { KubeObject } from './objects.js';

export type Named = Pick<KubernetesObject, 'apiVersion' | 'kind' | 'name' | 'namespace'>;

export function named({ apiVersion = '', kind = '', metadata }: KubeObject): Named {
  return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace };
}

export function groupOf({ apiVersion }: Pick<Named, 'apiVersion'>): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** The kind as kubectl takes it, beyond doubt: `Deployment.v1.apps`. */
export function kindQuery(object: Pick<Named, 'apiVersion' | 'kind'>): string {
  return `${object.kind}.${object.apiVersion.split('/').at(-1)}.${groupOf(object)}`;
}

export function identityOf({ apiVersion, kind, name, namespace }: Named): KubeObject {
  return { apiVersion, kind, metadata: { name, namespace } };
}

export function describeObject({ kind, name, namespace }: Named): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function objectKey(object: Named): string {
  return [groupOf(object), object.kind, object.namespace ?? '', object.name].join('/');
}

/** Finds declared objects among live ones. Only the server knows which kinds have a namespace. */
export function objectFinder(live: readonly KubeObject[]): (object: Named) => KubeObject | undefined {
  const byKey = new Map(live.map((object) => [objectKey(named(object)), object]));
  return (object) =>
    byKey.get(objectKey({ ...object, namespace: object.namespace ?? 'default' })) ??
    byKey.get(objectKey({ ...object, namespace: undefined }));
}
