import { parse } from 'yaml';

interface KubeObject {
  kind?: string;
  metadata: { name: string; labels?: object; annotations?: object };
  [field: string]: unknown;
}

const NODES = '/api/v1/nodes';

/** As much of Kubernetes as the engine asks for. Each run of kubectl counts as one call. */
export class SimulatedApi {
  calls = 0;
  readonly members: Record<string, string> = {};
  readonly #nodes = new Map<string, KubeObject>();
  readonly #objects = new Map<string, KubeObject>();

  register(name: string, kubeletVersion: string): void {
    const status = { conditions: [{ type: 'Ready', status: 'True' }], nodeInfo: { kubeletVersion } };
    this.#nodes.set(name, { metadata: { name }, status });
  }

  /** Does what k0s's applier would with a file of one object. */
  applyManifest(stack: string, text: string): void {
    const object = parse(text) as KubeObject;
    const labels = { 'k0s.k0sproject.io/stack': stack };
    const annotations = { 'k0s.k0sproject.io/last-applied-configuration': JSON.stringify(object) };
    this.#objects.set(object.metadata.name, {
      ...object,
      metadata: { ...object.metadata, labels, annotations },
    });
  }

  /** `query` is a path, a kind or `members`. */
  read(query: string): string {
    this.calls++;
    if (query === 'members') return JSON.stringify({ members: this.members });
    if (query.startsWith(`${NODES}/`)) return JSON.stringify(this.#nodes.get(query.slice(NODES.length + 1)));
    const items =
      query === NODES
        ? [...this.#nodes.values()]
        : [...this.#objects.values()].filter(({ kind }) => query.startsWith(`${kind}.`));
    return JSON.stringify({ items });
  }

  kubectl(words: readonly string[], input: string): string {
    const [verb, , subject = ''] = words.filter((word) => !word.startsWith('--request-timeout'));
    if (verb === 'get') return this.read(subject);
    this.calls++;
    if (verb === 'patch') {
      const { metadata } = JSON.parse(input) as KubeObject;
      for (const node of words.flatMap((word) => this.#nodes.get(word) ?? []))
        Object.assign(node.metadata, metadata);
    } else if (verb !== 'create' && verb !== 'delete') {
      throw new Error(`Not simulated: kubectl ${words.join(' ')}`);
    }
    return '';
  }
}
