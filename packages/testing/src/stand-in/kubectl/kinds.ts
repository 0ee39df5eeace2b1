import { ignoring } from '../api/errors.js';
import { groupOf, resourcesWith, type Definition, type Resource } from '../api/resources.js';
import { call, type Endpoint } from '../http.js';

const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

export async function knownResources(api: Endpoint): Promise<Resource[]> {
  const list = await call<{ items: Definition[] }>(api, 'GET', DEFINITIONS).catch(ignoring('Forbidden'));
  return resourcesWith(list?.items ?? []);
}

/** Reads `nodes`, `node`, `charts.helm.k0sproject.io`, `Deployment.v1.apps` and `Secret.v1.`. */
export async function findResource(api: Endpoint, text = ''): Promise<Resource> {
  const [name = '', ...qualifier] = text.toLowerCase().split('.');
  const found = (await knownResources(api)).find((resource) => {
    const group = groupOf(resource);
    const version = resource.apiVersion.replace(/.*\//, '');
    return (
      [resource.plural, resource.kind.toLowerCase()].includes(name) &&
      ['', group, `${version}.${group}`].includes(qualifier.join('.'))
    );
  });
  if (!found) throw new Error(`the server doesn't have a resource type "${text.split('.')[0]}"`);
  return found;
}
