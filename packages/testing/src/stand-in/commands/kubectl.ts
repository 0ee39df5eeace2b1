import { pipeline } from 'node:stream/promises';
import { parse } from 'yaml';
import { ApiError, ignoring } from '../api/errors.js';
import { applyPatch, mergePatch, parseObjects, type KubeObject } from '../api/object.js';
import {
  groupOf,
  pathOf,
  qualified,
  resourceOf,
  resourcesWith,
  type Definition,
  type Resource,
} from '../api/resources.js';
import type { Arguments } from '../arguments.js';
import { messageOf, print, readText } from '../files.js';
import { call, open, type Endpoint } from '../http.js';
import { parseKubeconfig } from '../kubeconfig.js';
import { cordon, drain } from './drain.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** How k0sctl asks for a cluster's identity. */
const UID_TEMPLATE = 'template={{.metadata.uid}}';
const RAW_METHODS: Readonly<Record<string, string>> = {
  get: 'GET',
  create: 'POST',
  replace: 'PUT',
  delete: 'DELETE',
};

export async function kubectl(args: Arguments): Promise<void> {
  try {
    await runVerb(endpointOf(args), args);
  } catch (error) {
    process.stderr.write(`${describe(error)}\n`);
    process.exitCode = 1;
  }
}

function describe(error: unknown): string {
  if (!(error instanceof ApiError)) return `error: ${messageOf(error)}`;
  if (error.reason === 'Unauthorized') return 'error: You must be logged in to the server (Unauthorized)';
  return `Error from server (${error.reason}): ${error.message}`;
}

function endpointOf(args: Arguments): Endpoint {
  const path = args.value('kubeconfig') ?? process.env['KUBECONFIG'] ?? `${args.dataDir}/pki/admin.conf`;
  const stored = parseKubeconfig(readText(path));
  if (stored.cert && args.value('client-certificate')) {
    throw new Error('client-cert-data and client-cert are both specified for user');
  }
  const file = (flag: string): string | undefined => args.flags.get(flag)?.map(readText).at(-1);
  return {
    ...stored,
    server: args.value('server') ?? stored.server,
    ca: file('certificate-authority') ?? stored.ca,
    cert: file('client-certificate') ?? stored.cert,
    key: file('client-key') ?? stored.key,
    timeoutMs: args.durationMs('request-timeout'),
  };
}

async function runVerb(api: Endpoint, args: Arguments): Promise<void> {
  const [, verb = '', type = '', name] = args.words;
  const [raw, file, method] = [args.value('raw'), args.value('filename'), RAW_METHODS[verb]];
  if (raw && method) {
    const response = await open(api, method, raw, file && JSON.parse(readText(file)));
    return pipeline(response, process.stdout, { end: false });
  }
  if (verb === 'drain') return drain(api, args);
  if (verb === 'cordon' || verb === 'uncordon') return cordon(api, args);
  if (verb === 'apply' && file) return forEachObject(api, args, file, applyObject);
  if (verb === 'get' && file) return getObjects(api, args, file);
  if (!['get', 'patch', 'delete'].includes(verb)) throw new Error(`the stand-in has no kubectl ${verb}`);

  const resource = findResource(await knownResources(api), type);
  const path = pathOf(
    resource,
    args.isOn('all-namespaces') ? undefined : (args.value('namespace') ?? 'default'),
    name,
  );
  if (verb === 'get' && name) {
    const object = await call<KubeObject>(api, 'GET', path);
    return args.value('output') === UID_TEMPLATE ? print(object.metadata.uid ?? '') : printJson(object);
  }
  if (verb === 'get') {
    const query = new URLSearchParams({ labelSelector: args.value('selector') ?? '' }).toString();
    const { items } = await call<{ items: object[] }>(api, 'GET', `${path}?${query}`);
    return printList(
      items.map((item) => ({ ...item, apiVersion: resource.apiVersion, kind: resource.kind })),
    );
  }
  const patch: unknown =
    verb === 'patch' ? parse(args.value('patch') ?? readText(args.value('patch-file') ?? '')) : undefined;
  for (const each of args.words.slice(3)) {
    await call(api, verb.toUpperCase(), path.replace(/[^/]+$/, each), patch);
    print(
      `${qualified(resource.kind.toLowerCase(), resource)}/${each} ${verb === 'patch' ? 'patched' : 'deleted'}`,
    );
  }
}

async function knownResources(api: Endpoint): Promise<Resource[]> {
  const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  const list = await call<{ items: Definition[] }>(api, 'GET', path).catch(ignoring('Forbidden'));
  return resourcesWith(list?.items ?? []);
}

/** Reads `nodes`, `node`, `charts.helm.k0sproject.io`, `Deployment.v1.apps` and `Secret.v1.`. */
function findResource(resources: readonly Resource[], text: string): Resource {
  const [name = '', ...rest] = text.toLowerCase().split('.');
  const found = resources.find((resource) => {
    const suffixes = [
      '',
      groupOf(resource),
      `${resource.apiVersion.replace(/.*\//, '')}.${groupOf(resource)}`,
    ];
    return [resource.plural, resource.kind.toLowerCase()].includes(name) && suffixes.includes(rest.join('.'));
  });
  if (!found) throw new Error(`the server doesn't have a resource type "${text.split('.')[0]}"`);
  return found;
}

interface Located {
  api: Endpoint;
  object: KubeObject;
  resource: Resource;
  collection: string;
  path: string;
}

/** Like kubectl, this carries on past an object that fails, and does not see kinds defined in the same file. */
async function forEachObject(
  api: Endpoint,
  args: Arguments,
  file: string,
  act: (located: Located) => Promise<void>,
): Promise<void> {
  const resources = await knownResources(api);
  const problems: unknown[] = [];
  for (const object of parseObjects(readText(file))) {
    try {
      const resource = resourceOf(resources, object);
      const collection = pathOf(resource, object.metadata.namespace ?? args.value('namespace') ?? 'default');
      await act({ api, object, resource, collection, path: `${collection}/${object.metadata.name}` });
    } catch (error) {
      problems.push(error);
    }
  }
  for (const problem of problems) {
    const prefix = problem instanceof ApiError ? '' : 'resource mapping not found: ';
    process.stderr.write(`${describe(problem).replace('error: ', `error: ${prefix}`)}\n`);
    process.exitCode = 1;
  }
}

async function applyObject({ api, object, resource, collection, path }: Located): Promise<void> {
  const live = await call<KubeObject>(api, 'GET', path).catch(ignoring('NotFound'));
  const patch = applyPatch(live, object, LAST_APPLIED);
  const stored = await (live
    ? call<KubeObject>(api, 'PATCH', path, patch)
    : call<KubeObject>(api, 'POST', collection, mergePatch(object, patch)));
  const outcome =
    stored.metadata.resourceVersion === live?.metadata.resourceVersion ? 'unchanged' : 'configured';
  print(
    `${qualified(resource.kind.toLowerCase(), resource)}/${object.metadata.name} ${live ? outcome : 'created'}`,
  );
}

async function getObjects(api: Endpoint, args: Arguments, file: string): Promise<void> {
  const found: object[] = [];
  let asked = 0;
  await forEachObject(api, args, file, async ({ path }) => {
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

function printList(items: readonly object[]): void {
  printJson({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
}

function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 4));
}
