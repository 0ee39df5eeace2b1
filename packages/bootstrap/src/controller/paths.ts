interface Address {
  apiVersion: string;
  kind: string;
  metadata?: { name?: string; namespace?: string };
}

/** Every kind that the provider uses has a regular plural. */
export function pathOf({ apiVersion, kind, metadata: { name, namespace } = {} }: Address): string {
  const root = apiVersion.includes('/') ? 'apis' : 'api';
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  const collection = `/${root}/${apiVersion}${scope}/${kind.toLowerCase()}s`;
  return name ? `${collection}/${encodeURIComponent(name)}` : collection;
}

export function corePath(kind: string, namespace: string, name: string): string {
  return pathOf({ apiVersion: 'v1', kind, metadata: { name, namespace } });
}
