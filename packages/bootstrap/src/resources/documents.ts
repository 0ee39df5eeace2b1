import {
  checkNode,
  itemsOf,
  nodeAt,
  readDocuments,
  type ReadOptions,
  Report,
  textOf,
  type YamlNode,
} from '@k0sway/config';
import type { z } from 'zod';
import { CLUSTER_API_GROUP } from './cluster-api.js';
import { type DataLookup, dataSchemas } from './data.js';
import { GROUP, SPECS } from './schema.js';
import { fillVariables } from './variables.js';

const KNOWN_KINDS = new Map([
  ['', ['Secret', 'ConfigMap']],
  [GROUP, Object.keys(SPECS)],
  [CLUSTER_API_GROUP, ['Cluster', 'Machine', 'MachinePool', 'MachineDeployment', 'MachineSet']],
]);

export interface Document {
  kind: string;
  name: string;
  namespace: string;
  node: YamlNode;
}

/** The documents that bootstrapping can use. Each is checked when it is first needed. */
export class Resources {
  readonly #documents: Document[];

  constructor(
    nodes: readonly YamlNode[],
    readonly report: Report,
  ) {
    this.#documents = nodes.filter(isKnown).map((node) => ({
      kind: kindOf(node),
      name: textOf(nodeAt(node, 'metadata', 'name')) ?? '',
      namespace: textOf(nodeAt(node, 'metadata', 'namespace')) || 'default',
      node,
    }));
    const seen = new Set<string>();
    for (const { kind, name, namespace, node } of this.#documents) {
      const identity = `${kind} "${namespace}/${name}"`;
      if (seen.has(identity)) report.error(node, `${identity} is declared twice`);
      seen.add(identity);
    }
  }

  ofKind(...kinds: string[]): Document[] {
    return this.#documents.filter(({ kind }) => kinds.includes(kind));
  }

  check<T>(schema: z.ZodType<T>, { node }: Document): T {
    const value = checkNode(schema, node, this.report);
    if (value === undefined) throw this.report.toError();
    return value;
  }

  lookupIn(namespace: string, onUse?: (document: Document) => void): DataLookup {
    return (kind, name) => {
      const found = this.ofKind(kind).find((other) => other.name === name && other.namespace === namespace);
      if (found) onUse?.(found);
      return Promise.resolve(found && this.check(dataSchemas[kind], found));
    };
  }
}

export type LoadResourcesOptions = Pick<ReadOptions, 'paths'> & Partial<Omit<ReadOptions, 'report'>>;

/** Reads files, folders, globs or `-`. Kinds that have no part in bootstrapping are passed over. */
export async function loadResources(options: LoadResourcesOptions): Promise<Resources> {
  const { env = process.env, cwd = process.cwd(), ...inputs } = options;
  const report = new Report();
  // The reader is given no variables: it would also fill them into scripts and file contents.
  const documents = await readDocuments({ ...inputs, cwd, report } as ReadOptions);
  const nodes = documents
    .flatMap(({ node }) => (kindOf(node) === 'List' ? itemsOf(nodeAt(node, 'items')) : [node]))
    .filter(isKnown);
  for (const node of nodes) fillVariables(node, env, report);
  const resources = new Resources(nodes, report);
  report.conclude();
  return resources;
}

function kindOf(node: YamlNode): string {
  return textOf(nodeAt(node, 'kind')) ?? '';
}

function isKnown(node: YamlNode): boolean {
  const group = textOf(nodeAt(node, 'apiVersion'))?.replace(/\/?[^/]*$/, '') ?? '';
  return KNOWN_KINDS.get(group)?.includes(kindOf(node)) ?? false;
}
