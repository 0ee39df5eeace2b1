import { Sensitive } from '@k0sway/secrets';
import type { KubernetesObject, ValueMap } from '../cluster.js';
import { entriesOf, itemsOf, nodeAt, type Place, textOf, valueOf, type YamlNode } from '../yaml/node.js';
import { formatPlace } from '../yaml/report.js';
import type { Context } from './context.js';

/** Reads Kubernetes objects, and sees that no two in one cluster file are the same object. */
export class ObjectReader {
  readonly #seen = new Map<string, Place>();

  constructor(private readonly context: Context) {}

  read(node: YamlNode, inline = true): KubernetesObject[] {
    const { report } = this.context;
    const field = (...path: string[]): string | undefined => {
      const { content } = nodeAt(node, ...path);
      return typeof content === 'string' && content !== '' ? content : undefined;
    };
    const [apiVersion, kind, name] = [field('apiVersion'), field('kind'), field('metadata', 'name')];
    const items = nodeAt(node, 'items');
    if (kind?.endsWith('List') && items.content !== undefined) {
      if (items.content !== null && !Array.isArray(items.content))
        report.error(items, '"items" must be a list');
      return itemsOf(items).flatMap((item) => this.read(item, inline));
    }
    if (!apiVersion || !kind || !name) {
      const missing = ['apiVersion', 'kind', 'metadata.name'].filter((path) => !field(...path.split('.')));
      report.error(node, `a Kubernetes object needs ${missing.join(', ')}, as text`);
      return [];
    }
    const namespace = textOf(nodeAt(node, 'metadata', 'namespace')) || undefined;
    const group = apiVersion.split('/').slice(0, -1);
    const identity = JSON.stringify([group, kind, namespace, name]);
    const first = this.#seen.get(identity);
    if (first) report.error(node, `${kind} "${name}" is already declared at ${formatPlace(first)}`);
    else this.#seen.set(identity, node.place);
    if (kind === 'Secret') this.#keepSecretData(node);
    this.context.secrets.keepSecretsIn(node);
    return [{ apiVersion, kind, name, namespace, inline, body: new Sensitive(valueOf(node) as ValueMap) }];
  }

  #keepSecretData(secret: YamlNode): void {
    const texts = (field: string): string[] =>
      [...entriesOf(nodeAt(secret, field)).values()].flatMap((node) => textOf(node) ?? []);
    const decoded = texts('data').map((text) => Buffer.from(text, 'base64').toString());
    for (const text of [...texts('stringData'), ...texts('data'), ...decoded])
      this.context.secrets.keep(text);
  }
}
