import { ApiError, ignoring } from '../api/errors.js';
import { parseObjects, type KubeObject } from '../api/object.js';
import { applyPatch, mergePatch } from '../api/patch.js';
import { pathOf, resourceOf, type Resource } from '../api/resources.js';
import type { Arguments } from '../arguments.js';
import { readText } from '../files.js';
import { call, type Endpoint } from '../http.js';
import { messageOf } from '../output.js';
import { knownResources } from './kinds.js';
import { printJson, printList, printOutcome, reportFailure } from './output.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

interface Located {
  object: KubeObject;
  resource: Resource;
  collection: string;
  path: string;
}

/** `apply -f FILE` */
export function applyFile(api: Endpoint, args: Arguments): Promise<void> {
  return forEachObject(api, args, async ({ object, resource, collection, path }) => {
    const live = await call<KubeObject>(api, 'GET', path).catch(ignoring('NotFound'));
    const patch = applyPatch(live, object, LAST_APPLIED);
    if (!live) {
      await call(api, 'POST', collection, mergePatch(object, patch));
      return printOutcome(resource, object.metadata.name, 'created');
    }
    const stored = await call<KubeObject>(api, 'PATCH', path, patch);
    const isUnchanged = stored.metadata.resourceVersion === live.metadata.resourceVersion;
    printOutcome(resource, object.metadata.name, isUnchanged ? 'unchanged' : 'configured');
  });
}

/** `get -f FILE` */
export async function getFile(api: Endpoint, args: Arguments): Promise<void> {
  const found: object[] = [];
  let asked = 0;
  await forEachObject(api, args, async ({ path }) => {
    asked++;
    const request = call<object>(api, 'GET', path);
    const object = await (args.isOn('ignore-not-found') ? request.catch(ignoring('NotFound')) : request);
    if (object) found.push(object);
  });
  // kubectl prints nothing for no objects, and no list when it was asked for one.
  if (found.length === 0) return;
  if (asked === 1) printJson(found[0]);
  else printList(found);
}

/** Like kubectl, this carries on past an object that fails, and does not see kinds defined in the same file. */
async function forEachObject(
  api: Endpoint,
  args: Arguments,
  act: (located: Located) => Promise<void>,
): Promise<void> {
  const resources = await knownResources(api);
  for (const object of parseObjects(readText(args.value('filename') ?? ''))) {
    try {
      const resource = resourceOf(resources, object);
      const collection = pathOf(resource, object.metadata.namespace ?? args.value('namespace') ?? 'default');
      await act({ object, resource, collection, path: `${collection}/${object.metadata.name}` });
    } catch (error) {
      reportFailure(error instanceof ApiError ? error : `resource mapping not found: ${messageOf(error)}`);
    }
  }
}
