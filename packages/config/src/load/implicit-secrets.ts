import { isCredentialName } from '@k0sway/secrets';
import { isIP } from 'node:net';
import { type YamlNode, nodeAt, textOf, itemsOf, entriesOf } from '../yaml/node.js';
import type { FilledVariable } from '../yaml/variables.js';
// Secrets that no reference marks: what is named like a credential, and what a variable fills into free text.

/** Under these keys stands text that k0sway passes on unread. Every other field is an address, a name or the like. */
const FREE_TEXT = new Set([
  'annotations',
  'data',
  'environment',
  'extraArgs',
  'gates',
  'hooks',
  'installFlags',
  'rawArgs',
  'values',
]);
const PLAIN_NAME = /(^|_)(ADDR|ADDRESS|CIDR|DOMAIN|HOST|HOSTNAME|IP|NAME|NAMESPACE|PORT|VERSION)$/i;
const NAMING_KEY = /^(address|externalAddress|hostname|name|namespace|pool|sans)$/;
const VERSION = /^v?\d+\.\d+(\.\d+)?([-+][\w.+-]*)?$/;

interface Scalar {
  node: YamlNode;
  key: string;
  isFree: boolean;
}

/** Marks the nodes that hold such a secret, and returns the secrets. `objects` are free text from end to end. */
export function markImplicitSecrets(documents: readonly YamlNode[], objects: readonly YamlNode[]): string[] {
  const scalars = [
    ...documents.flatMap((document) => [...scalarsOf(document, '', false)]),
    ...objects.flatMap((object) => [...scalarsOf(object, '', true)]),
  ];
  // To hide these in free text would hide the names of hosts and objects everywhere else.
  const shown = new Set([
    ...scalars.flatMap(({ node, isFree }) => (isFree ? [] : (node.filled ?? []).map(({ name }) => name))),
    ...scalars.flatMap(({ node }) =>
      (node.filled ?? []).filter((variable) => namesAnObject(node, variable)).map(({ name }) => name),
    ),
    ...objects
      .flatMap((object) =>
        ['name', 'namespace'].flatMap((field) => nodeAt(object, 'metadata', field).filled ?? []),
      )
      .map(({ name }) => name),
  ]);
  const names = scalars.flatMap(
    ({ node, key, isFree }) => (!isFree && NAMING_KEY.test(key) && textOf(node)) || [],
  );
  const isShown = (variable: FilledVariable): boolean =>
    shown.has(variable.name) || isPlain(variable) || names.some((name) => name.includes(variable.value));
  return scalars.flatMap(({ node, key, isFree }) => {
    const named = isFree && isCredentialName(key) && !/^(true|false)$/.test(textOf(node) ?? '');
    const secrets = (node.filled ?? [])
      .filter((variable) => isCredentialName(variable.name) || (isFree && !isShown(variable)))
      .map(({ value }) => value);
    node.holdsSecret = isFree && (named || secrets.length > 0);
    return named && node.filled?.length ? node.filled.map(({ value }) => value) : secrets;
  });
}

function* scalarsOf(node: YamlNode, key: string, isFree: boolean): Generator<Scalar> {
  if (textOf(node) !== undefined) yield { node, key, isFree };
  for (const item of itemsOf(node)) yield* scalarsOf(item, key, isFree);
  for (const [name, child] of entriesOf(node)) yield* scalarsOf(child, name, isFree || FREE_TEXT.has(name));
}

/** In a manifest that is written as text. */
function namesAnObject(node: YamlNode, { value }: FilledVariable): boolean {
  const names = (textOf(node) ?? '').matchAll(/^ {2}name(?:space)?: *["']?([\w.-]+)/gm);
  return [...names].some(([, name]) => name?.includes(value));
}

/** An address, a port, a name or a version. */
function isPlain({ name, value }: FilledVariable): boolean {
  return PLAIN_NAME.test(name) || isIP(value.replace(/\/\d+$/, '')) > 0 || VERSION.test(value);
}
