import { parse } from 'yaml';

interface KubeObject {
  kind?: string;
  metadata: { name: string; labels?: object; annotations?: object };
  [field: string]: unknown;
}

type Fields = Record<string, unknown>;

const NODES = '/api/v1/nodes';

/** RFC 7386, in place. */
function mergePatch(target: Fields, patch: Fields): void {
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) Reflect.deleteProperty(target, key);
    else if (typeof value !== 'object' || Array.isArray(value)) target[key] = value;
    else mergePatch((target[key] ??= {}) as Fields, value as Fields);
  }
}

/** As much of Kubernetes as the engine asks for. Each read, run of kubectl or batch of patches counts as one call. */
export class SimulatedApi {
  calls = 0;
  readonly members: Record<string, string> = {};
  readonly #nodes = new Map<string, KubeObject>();
  readonly #objects = new Map<string, KubeObject>();

  register(name: string, kubeletVersion: string): void {
    const status = { conditions: [{ type: 'Ready', status: 'True' }], nodeInfo: { kubeletVersion } };
    this.#nodes.set(name, { metadata: { name }, ...this.#nodes.get(name), status });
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

  /** Names and patches in turn, as one command. */
  patchNodes(pairs: readonly string[]): void {
    this.calls++;
    for (let index = 0; index < pairs.length; index += 2) {
      const [name = '', patch = ''] = pairs.slice(index, index + 2);
      const node = this.#nodes.get(name);
      if (node) mergePatch(node, JSON.parse(patch) as Fields);
    }
  }

  kubectl(words: readonly string[], input: string): string {
    const [verb, , subject = ''] = words.filter((word) => !word.startsWith('--request-timeout'));
    if (verb === 'get') return this.read(subject);
    this.calls++;
    if (verb === 'patch') {
      const patch = JSON.parse(input) as Fields;
      for (const node of words.flatMap((word) => this.#nodes.get(word) ?? [])) mergePatch(node, patch);
    } else if (!['create', 'drain'].includes(verb ?? '')) {
      throw new Error(`Not simulated: kubectl ${words.join(' ')}`);
    }
    return '';
  }
}
