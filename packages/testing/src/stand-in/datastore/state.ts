import { randomUUID } from 'node:crypto';
import { ApiError } from '../api/errors.js';
import type { KubeObject } from '../api/object.js';
import { mergePatch } from '../api/patch.js';

/** Everything that a datastore holds. Each member keeps a whole copy in one file. */
export interface State {
  clusterId: string;
  term: number;
  revision: number;
  /** The lowest minor version of etcd that may open this data, as `3.6`. */
  etcdMinor: string;
  /** Peer URLs by name, the oldest first. */
  members: Record<string, string>;
  objects: Record<string, KubeObject>;
}

export type Change =
  | { type: 'write'; key: string; expected?: string; object?: KubeObject }
  | { type: 'add-member'; name: string; url: string }
  | { type: 'remove-member'; url: string }
  | { type: 'raise-version'; etcdMinor: string };

export function newState(name: string, url: string, etcdMinor: string): State {
  return { clusterId: randomUUID(), term: 0, revision: 0, etcdMinor, members: { [name]: url }, objects: {} };
}

export function isMajority(count: number, { members }: State): boolean {
  return count > Object.keys(members).length / 2;
}

/** `live` holds the URLs of the members that answer. Like etcd, it refuses a change that risks quorum. */
export function applyChange(state: State, change: Change, live: readonly string[]): State {
  const next = { ...state, revision: state.revision + 1 };
  const urls = Object.values(state.members);
  switch (change.type) {
    case 'write': {
      const { [change.key]: current, ...others } = state.objects;
      if (current?.metadata.resourceVersion !== change.expected) {
        throw new ApiError('Conflict', 'the object has been modified');
      }
      if (!change.object) return { ...next, objects: others };
      const object = mergePatch(change.object, { metadata: { resourceVersion: String(next.revision) } });
      return { ...next, objects: { ...others, [change.key]: object } };
    }
    case 'add-member':
      if (urls.some((url) => !live.includes(url))) throw new Error('etcdserver: unhealthy cluster');
      if (urls.includes(change.url)) throw new Error('etcdserver: Peer URLs already exists');
      return { ...next, members: { ...state.members, [change.name]: change.url } };
    case 'remove-member': {
      if (!urls.includes(change.url)) throw new Error(`peer not found: ${change.url}`);
      next.members = Object.fromEntries(
        Object.entries(state.members).filter(([, url]) => url !== change.url),
      );
      if (isMajority(live.filter((url) => url !== change.url).length, next)) return next;
      throw new Error('etcdserver: re-configuration failed due to not enough started members');
    }
    case 'raise-version':
      return { ...next, etcdMinor: change.etcdMinor };
  }
}
