import { ApiError } from './errors.js';
import type { KubeObject } from './object.js';
import { mergePatch } from './patch.js';
import { groupOf, qualified, rootOf, type Resource } from './resources.js';
import { matchesSelector } from './selector.js';
import type { Store } from './store.js';

/** An approval is stored as any other change to its signing request. */
const APPROVAL = /(\/certificatesigningrequests\/[^/]+)\/approval$/;

/** What a URL names: one object, or a collection. */
export interface Target {
  resource: Resource;
  namespace?: string;
  name?: string;
  query: URLSearchParams;
}

export function locate(store: Store, { pathname, searchParams }: URL): Target {
  const pattern = /^(\/api\/v1|\/apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?$/;
  const [, root, namespace, plural, name] =
    pattern.exec(decodeURIComponent(pathname).replace(APPROVAL, '$1')) ?? [];
  const resource = store
    .resources()
    .find((known) => rootOf(known.apiVersion) === root && known.plural === plural);
  if (!resource) throw new ApiError('NotFound', 'the server could not find the requested resource');
  return { resource, namespace, name, query: searchParams };
}

export function select(store: Store, { resource, namespace, query }: Target): KubeObject[] {
  return store
    .list(resource.kind)
    .filter(
      (object) =>
        (!namespace || object.metadata.namespace === namespace) &&
        matchesSelector(query.get('labelSelector') ?? '', (key) => object.metadata.labels?.[key]) &&
        matchesSelector(query.get('fieldSelector') ?? '', (path) => fieldAt(object, path)),
    );
}

function fieldAt(object: KubeObject, dottedPath: string): string | undefined {
  let value: unknown = object;
  for (const key of dottedPath.split('.')) value = (value as Record<string, unknown> | undefined)?.[key];
  return value as string | undefined;
}

export async function perform(store: Store, method: string, target: Target, body: unknown): Promise<object> {
  const { resource, namespace } = target;
  if (method === 'GET' && !target.name) return list(store, target);

  const given = body as KubeObject;
  const name = target.name ?? given.metadata.name;
  const reference = { kind: resource.kind, metadata: { name, namespace } };
  const subject = `${qualified(resource.plural, resource)} "${name}"`;
  const existing = (live?: KubeObject): KubeObject => {
    if (!live) throw new ApiError('NotFound', `${subject} not found`);
    return live;
  };
  const placed = (): KubeObject => mergePatch(given, { apiVersion: resource.apiVersion, ...reference });

  if (method === 'POST') {
    return store.update(reference, (live) => {
      if (live) throw new ApiError('AlreadyExists', `${subject} already exists`);
      return placed();
    });
  }
  const object = existing(store.get(resource.kind, name, namespace));
  if (method === 'PUT') return store.update(reference, placed);
  if (method === 'PATCH') return store.update(reference, (live) => mergePatch(existing(live), body));
  if (method === 'DELETE') await store.delete(reference);
  return object;
}

function list(store: Store, target: Target): object {
  const { apiVersion, kind } = target.resource;
  // Only the items of a custom resource's list say their kind.
  const isBuiltIn = /^[a-z]*$|\.k8s\.io$/.test(groupOf(target.resource));
  const items = select(store, target).map((item) =>
    isBuiltIn ? { ...item, apiVersion: undefined, kind: undefined } : item,
  );
  return {
    kind: `${kind}List`,
    apiVersion,
    metadata: { resourceVersion: String(store.member.state.revision) },
    items,
  };
}
