import { lineSink } from '../host/shell.js';
import type { KubeApi } from './api.js';
import type { KubeObject } from './objects.js';

interface List<T> {
  metadata: { resourceVersion: string };
  items: T[] | null;
}

/** A watch is renewed this often, which also bounds how long one outlives us on the host. */
const WATCH_SECONDS = 30;
/** Each report goes through every object, so the changes of this long share one. */
const GATHER_MS = 25;

/** Reports a collection's objects, and again as they change, until the signal ends it. */
export async function follow<T extends KubeObject>(
  api: KubeApi,
  path: string,
  signal: AbortSignal,
  onChange: (objects: T[]) => void,
): Promise<void> {
  const bounded = { signal, timeoutMs: (WATCH_SECONDS + 30) * 1000 };
  let objects = new Map<string, T>();
  let due: NodeJS.Timeout | undefined;
  const report = (): void => {
    clearTimeout(due);
    due = undefined;
    onChange([...objects.values()]);
  };
  try {
    for (;;) {
      const list = JSON.parse(await api.kubectl(['get', '--raw', path], bounded)) as List<T>;
      objects = new Map(list.items?.map((object) => [object.metadata.name, object]));
      report();
      signal.throwIfAborted();

      const stdout = lineSink((line) => {
        const event = parseEvent<T>(line);
        if (event?.type === 'DELETED') objects.delete(event.object.metadata.name);
        else if (event?.type === 'ADDED' || event?.type === 'MODIFIED')
          objects.set(event.object.metadata.name, event.object);
        due ??= setTimeout(report, GATHER_MS);
      });
      const query = `watch=1&timeoutSeconds=${WATCH_SECONDS}&resourceVersion=${list.metadata.resourceVersion}`;
      await api.kubectl(['get', '--raw', `${path}?${query}`], { ...bounded, stdout, tolerate: /./ });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(due);
  }
}

/** A stream that breaks can leave half a line. The next list makes up for it. */
function parseEvent<T>(line: string): { type: string; object: T } | undefined {
  try {
    return JSON.parse(line) as { type: string; object: T };
  } catch {
    return undefined;
  }
}
