import { groupOf, rootOf, type Resource } from './resources.js';

const VERBS = ['create', 'delete', 'get', 'list', 'patch', 'update', 'watch'];

/** The documents from which real kubectl learns the kinds; undefined for any other path. */
export function discover(resources: readonly Resource[], path: string): object | undefined {
  if (path === '/api') return { kind: 'APIVersions', versions: ['v1'] };
  if (path === '/apis') {
    const groupVersions = new Set(resources.filter(groupOf).map(({ apiVersion }) => apiVersion));
    const groups = [...groupVersions].map((groupVersion) => {
      const [name, version] = groupVersion.split('/');
      return { name, versions: [{ groupVersion, version }], preferredVersion: { groupVersion, version } };
    });
    return { kind: 'APIGroupList', apiVersion: 'v1', groups };
  }
  const served = resources.filter(({ apiVersion }) => rootOf(apiVersion) === path);
  return (
    served[0] && {
      kind: 'APIResourceList',
      groupVersion: served[0].apiVersion,
      resources: served.map(({ plural, kind, namespaced }) => ({
        name: plural,
        singularName: kind.toLowerCase(),
        namespaced,
        kind,
        verbs: VERBS,
      })),
    }
  );
}
