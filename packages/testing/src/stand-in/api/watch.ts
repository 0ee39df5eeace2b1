import type { Writable } from 'node:stream';
import type { KubeObject } from './object.js';
import { select, type Target } from './rest.js';
import type { Store } from './store.js';

/** Streams a collection's changes. No history is kept: from a past revision, each object comes as it is now. */
export function watch(store: Store, target: Target, output: Writable): void {
  const current = (): Map<string | undefined, KubeObject> =>
    new Map(select(store, target).map((object) => [object.metadata.uid, object]));
  const send = (type: string, object: KubeObject): void =>
    void output.write(`${JSON.stringify({ type, object })}\n`);

  const since = Number(target.query.get('resourceVersion'));
  let seen = current();
  for (const object of seen.values()) {
    if (Number(object.metadata.resourceVersion) > since) send(since ? 'MODIFIED' : 'ADDED', object);
  }

  const onChange = (): void => {
    const now = current();
    for (const [uid, object] of now) {
      const before = seen.get(uid)?.metadata.resourceVersion;
      if (before !== object.metadata.resourceVersion) send(before ? 'MODIFIED' : 'ADDED', object);
    }
    for (const [uid, object] of seen) if (!now.has(uid)) send('DELETED', object);
    seen = now;
  };
  const end = (): void => {
    store.member.off('change', onChange);
    clearTimeout(timer);
    output.end();
  };
  const timer = setTimeout(end, Number(target.query.get('timeoutSeconds') ?? 1800) * 1000);
  store.member.on('change', onChange);
  output.on('close', end);
}
