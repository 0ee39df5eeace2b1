import {
  dropAnchorHolders,
  entriesOf,
  itemsOf,
  nodeAt,
  parseYaml,
  type Report,
  textOf,
  type YamlNode,
} from '@k0sway/config';
import { parametersSchema } from './schema.js';

const MODULES = ['ionoscloudsdk.ionoscloud.k8s_nodepool', 'k8s_nodepool'];
/** Any other keyword, such as `when` or `check_mode`, would change what the task does. */
const HARMLESS_KEYWORDS = ['name', 'register', 'tags'];
const LISTS = ['lans', 'public_ips'];
const MAPS = ['labels', 'annotations', 'auto_scaling', 'maintenance_window', 'vault'];
const SECRETS = ['token', 'password'];

/** The parameters in a document: itself, or those of the Ansible tasks that it holds. */
export function parameterSets(document: YamlNode, report: Report): YamlNode[] {
  if (Array.isArray(document.content)) return document.content.flatMap((task) => parameterSets(task, report));
  const module = MODULES.find((key) => nodeAt(document, key).content instanceof Map);
  if (!module) {
    dropAnchorHolders(document, parametersSchema.keyof().options);
    return [document];
  }
  for (const [key, { keyPlace, place }] of entriesOf(document)) {
    if (key === module || HARMLESS_KEYWORDS.includes(key)) continue;
    report.error(keyPlace ?? place, `the task keyword "${key}" is not supported`);
  }
  return [nodeAt(document, module)];
}

export function flagNode(key: string, value: string | boolean, report: Report): YamlNode {
  const place = { file: `--${key.replaceAll('_', '-')}` };
  const text = String(value);
  const faulty = { content: text, place, faulty: true };
  // In a script, an empty flag is an unset variable, and must not fall back on another pool.
  if (text === '') {
    report.error(place, 'must not be empty');
    return faulty;
  }
  if (SECRETS.includes(key)) {
    const [, source, name] = /^(env|file|vault):(.+)$/.exec(text) ?? [];
    if (source) return { content: new Map([[source, { content: name, place }]]), place };
    report.error(place, 'takes env:NAME, file:PATH or vault:KEY, since others can read a command line');
    return faulty;
  }
  const isYaml = [...LISTS, ...MAPS].includes(key) && /^\s*[[{]/.test(text);
  if (!isYaml) return { content: value, place };
  return parseYaml(text, { ...place, report })[0] ?? faulty;
}

/** As in Ansible, `a,b` stands for a list and `a=1,b=2` for a map. A LAN may be its id alone. */
export function expandShorthand(parameters: YamlNode): void {
  for (const [key, node] of entriesOf(parameters)) {
    const written = textOf(node);
    if (!written) continue;
    const parts = written.split(',');
    const piece = (text: string): YamlNode => ({ content: text.trim(), place: node.place });
    if (LISTS.includes(key)) node.content = parts.map(piece);
    if (MAPS.includes(key) && parts.every((part) => part.includes('='))) {
      const pairs = parts.map((part) => part.split(/=(.*)/s));
      node.content = new Map(pairs.map(([name = '', text = '']) => [name.trim(), piece(text)]));
    }
  }
  for (const lan of itemsOf(nodeAt(parameters, 'lans'))) {
    if (textOf(lan) !== undefined) lan.content = new Map([['id', { ...lan }]]);
  }
}
