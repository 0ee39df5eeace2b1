import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseObjects, type KubeObject } from '../api/object.js';
import { applyPatch, mergePatch } from '../api/patch.js';
import { resourceOf } from '../api/resources.js';
import type { Store } from '../api/store.js';
import { readText } from '../files.js';
import { messageOf } from '../output.js';

const STACK_LABEL = 'k0s.k0sproject.io/stack';
const CHECKSUM = 'k0s.k0sproject.io/stack-checksum';
const LAST_APPLIED = 'k0s.k0sproject.io/last-applied-configuration';
const ATTEMPTS = 10;

interface Seen {
  stamp: string;
  failures: number;
  /** When to apply it; never, once that has worked. */
  dueAt: number;
}

/** k0s's manifest deployer, for one term of leadership: it knows only the stacks that it has seen since. */
export class Deployer {
  readonly #store: Store;
  readonly #folder: string;
  readonly #stacks = new Map<string, Seen>();

  constructor(store: Store, folder: string) {
    this.#store = store;
    this.#folder = folder;
  }

  /** Applies each stack whose files changed before the previous call, and not since. */
  async poll(): Promise<void> {
    const present = readdirSync(this.#folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    for (const stack of new Set([...present.map(({ name }) => name), ...this.#stacks.keys()])) {
      const folder = join(this.#folder, stack);
      const stamp = [folder, ...filesIn(folder)].map(stampOf).join();
      const seen = this.#stacks.get(stack);
      if (seen?.stamp !== stamp) this.#stacks.set(stack, { stamp, failures: 0, dueAt: 0 });
      else if (seen.dueAt <= Date.now()) await this.#attempt(stack, seen);
    }
  }

  async #attempt(stack: string, seen: Seen): Promise<void> {
    seen.dueAt = Infinity;
    try {
      const files = filesIn(join(this.#folder, stack));
      await applyStack(
        this.#store,
        stack,
        files.flatMap((path) => parseObjects(readText(path))),
      );
    } catch (error) {
      const fields = `component=applier-${stack} error=${JSON.stringify(messageOf(error))}`;
      process.stderr.write(`level=warning msg="Failed to apply manifests" ${fields}\n`);
      if (++seen.failures < ATTEMPTS) seen.dueAt = Date.now() + 50 * 2 ** seen.failures;
    }
  }
}

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${path} ${stats?.size} ${stats?.ctimeMs}`;
}

function filesIn(folder: string): string[] {
  const names = statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  return names
    .filter((name) => name.endsWith('.yaml'))
    .sort()
    .map((name) => join(folder, name));
}

/** Carries on past a failure, but prunes only after none. */
async function applyStack(store: Store, stack: string, objects: readonly KubeObject[]): Promise<void> {
  const kept = new Set<string | undefined>();
  const problems: string[] = [];
  const rank = ({ metadata }: KubeObject): number => (metadata.namespace ? 1 : 0);
  for (const object of [...objects].sort((one, other) => rank(one) - rank(other))) {
    try {
      kept.add((await applyObject(store, stack, object)).metadata.uid);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  if (problems.length > 0) throw new Error(problems.join('; '));
  for (const object of store.list()) {
    const { labels, uid, ownerReferences } = object.metadata;
    if (labels?.[STACK_LABEL] === stack && !kept.has(uid) && !ownerReferences) await store.delete(object);
  }
}

function applyObject(store: Store, stack: string, object: KubeObject): Promise<KubeObject> {
  const checksum = createHash('md5').update(JSON.stringify(object)).digest('hex');
  const scope = resourceOf(store.resources(), object).namespaced ? {} : { namespace: null };
  const marks = {
    metadata: { ...scope, labels: { [STACK_LABEL]: stack }, annotations: { [CHECKSUM]: checksum } },
  };
  return store.update(mergePatch(object, marks), (live) => {
    // A matching checksum skips the object, so drift stays.
    if (live?.metadata.annotations?.[CHECKSUM] === checksum) return live;
    return mergePatch(mergePatch(live ?? object, applyPatch(live, object, LAST_APPLIED)), marks);
  });
}
