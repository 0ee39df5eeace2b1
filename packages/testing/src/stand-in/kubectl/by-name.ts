import { parse } from 'yaml';
import type { KubeObject } from '../api/object.js';
import { pathOf } from '../api/resources.js';
import type { Arguments } from '../arguments.js';
import { readText } from '../files.js';
import { call, type Endpoint } from '../http.js';
import { print } from '../output.js';
import { findResource } from './kinds.js';
import { printJson, printList, printOutcome } from './output.js';

/** How k0sctl asks for a cluster's identity. */
const UID_TEMPLATE = 'template={{.metadata.uid}}';

/** `get TYPE [NAME]`. It prints JSON, whatever else `--output` asks for. */
export async function getByName(api: Endpoint, args: Arguments): Promise<void> {
  const [, , types = '', name] = args.words;
  if (name) {
    const path = pathOf(await findResource(api, types), namespaceOf(args), name);
    const object = await call<KubeObject>(api, 'GET', path);
    return args.value('output') === UID_TEMPLATE ? print(object.metadata.uid ?? '') : printJson(object);
  }
  const query = new URLSearchParams({
    labelSelector: args.value('selector') ?? '',
    fieldSelector: args.value('field-selector') ?? '',
  });
  const found: object[] = [];
  for (const type of types.split(',')) {
    const resource = await findResource(api, type);
    const path = pathOf(resource, namespaceOf(args));
    const { items } = await call<{ items: object[] }>(api, 'GET', `${path}?${query.toString()}`);
    found.push(...items.map((item) => ({ ...item, apiVersion: resource.apiVersion, kind: resource.kind })));
  }
  printList(found);
}

/** `patch TYPE NAME...` */
export async function patchByName(api: Endpoint, args: Arguments): Promise<void> {
  if (args.value('type') === 'json') throw new Error('the stand-in has only merge patches');
  const [, , type, ...names] = args.words;
  const resource = await findResource(api, type);
  const patch: unknown = parse(args.value('patch') ?? readText(args.value('patch-file') ?? ''));
  for (const name of names) {
    await call(api, 'PATCH', pathOf(resource, namespaceOf(args), name), patch);
    printOutcome(resource, name, 'patched');
  }
}

/** `delete TYPE NAME...` */
export async function deleteByName(api: Endpoint, args: Arguments): Promise<void> {
  const [, , type, ...names] = args.words;
  const resource = await findResource(api, type);
  for (const name of names) {
    await call(api, 'DELETE', pathOf(resource, namespaceOf(args), name));
    printOutcome(resource, name, 'deleted');
  }
}

function namespaceOf(args: Arguments): string | undefined {
  return args.isOn('all-namespaces') ? undefined : (args.value('namespace') ?? 'default');
}
