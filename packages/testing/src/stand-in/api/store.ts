import { randomUUID } from 'node:crypto';
import { toBase64 } from '../base64.js';
import type { Member } from '../datastore/member.js';
import { ApiError, hasReason } from './errors.js';
import { timestamp, type KubeObject } from './object.js';
import { isSame, mergePatch } from './patch.js';
import { qualified, resourceOf, resourcesWith, type Definition, type Resource } from './resources.js';

interface Reference {
  kind: string;
  metadata: { name: string; namespace?: string };
}

function keyOf({ kind, metadata }: Reference): string {
  return `${kind}/${metadata.namespace ?? ''}/${metadata.name}`;
}

/** Kubernetes objects in the datastore. Kinds are told apart by name alone. */
export class Store {
  readonly member: Member;

  constructor(member: Member) {
    this.member = member;
  }

  resources(): Resource[] {
    return resourcesWith(this.list<Definition>('CustomResourceDefinition'));
  }

  get<T extends KubeObject>(kind: string, name: string, namespace?: string): T | undefined {
    return this.member.state.objects[keyOf({ kind, metadata: { name, namespace } })] as T | undefined;
  }

  list<T extends KubeObject>(kind?: string): T[] {
    const { objects } = this.member.state;
    const keys = Object.keys(objects).filter((key) => !kind || key.startsWith(`${kind}/`));
    return keys.sort().map((key) => objects[key] as T);
  }

  /** Creates the object, or merges it into the one that exists. */
  upsert(object: KubeObject): Promise<KubeObject> {
    return this.update(object, (live) => mergePatch(live ?? object, object));
  }

  /** Changes an object, unless it has gone meanwhile. */
  async patch(target: Reference, patch: object): Promise<void> {
    await this.update(target, (live) => live && mergePatch(live, patch));
  }

  /** Stores what `edit` returns, and asks again if another write came first. `undefined` deletes. */
  async update<T extends KubeObject | undefined>(
    target: Reference,
    edit: (live?: KubeObject) => T,
  ): Promise<T> {
    const key = keyOf(target);
    for (let attempt = 1; ; attempt++) {
      const live = this.member.state.objects[key];
      const edited = edit(live);
      const object = edited && this.#admit(edited, live);
      if (isSame(object, live)) return live as T;
      try {
        const expected = live?.metadata.resourceVersion;
        const revision = await this.member.propose({ type: 'write', key, expected, object });
        return (object && mergePatch(object, { metadata: { resourceVersion: String(revision) } })) as T;
      } catch (error) {
        if (!hasReason(error, 'Conflict') || attempt === 20) throw error;
      }
    }
  }

  async delete(target: Reference): Promise<void> {
    await this.update(target, () => undefined);
    if (target.kind !== 'Namespace') return;
    for (const object of this.list()) {
      if (object.metadata.namespace === target.metadata.name) await this.delete(object);
    }
  }

  #admit({ stringData, ...object }: KubeObject, live?: KubeObject): KubeObject {
    const resource = resourceOf(this.resources(), object);
    const { name, namespace = '', resourceVersion } = object.metadata;
    if (!name) throw new ApiError('Invalid', `${object.kind} "" is invalid: metadata.name: Required value`);
    if (resource.namespaced && !this.get('Namespace', namespace)) {
      throw new ApiError('NotFound', `namespaces "${namespace}" not found`);
    }
    if (live && resourceVersion && resourceVersion !== live.metadata.resourceVersion) {
      const subject = `${qualified(resource.plural, resource)} "${name}"`;
      throw new ApiError(
        'Conflict',
        `Operation cannot be fulfilled on ${subject}: the object has been modified`,
      );
    }
    const encoded = Object.entries(stringData ?? {}).map(([key, text]) => [key, toBase64(text)] as const);
    const { uid = randomUUID(), creationTimestamp = timestamp(), generation = 0 } = live?.metadata ?? {};
    return mergePatch(object, {
      data: stringData && Object.fromEntries(encoded),
      metadata: {
        uid,
        creationTimestamp,
        resourceVersion: live?.metadata.resourceVersion,
        generation: isSame(object.spec, live?.spec) ? live?.metadata.generation : generation + 1,
      },
    });
  }
}
