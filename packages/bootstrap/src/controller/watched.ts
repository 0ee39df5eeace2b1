import { setTimeout as sleep } from 'node:timers/promises';
import { type KubernetesListObject, type KubernetesObject, ListWatch, Watch } from '@kubernetes/client-node';
import type { ApiObject, KubeApi } from './api.js';

const RECONNECT_MS = 2000;

interface WatchOptions<T> {
  path: string;
  /** Keeps what matters of an object. */
  read: (object: ApiObject) => T;
  /** A change counts when it changes this. Default: all that is kept. */
  essence?: (value: T) => unknown;
  onChange: (value: T) => void;
  onError: (error: unknown) => void;
}

/** A live copy of one kind, until the API's signal aborts. */
export class Watched<T> {
  readonly #values = new Map<string, T>();

  get(namespace: string, name: string): T | undefined {
    return this.#values.get(`${namespace}/${name}`);
  }

  all(): T[] {
    return [...this.#values.values()];
  }

  /** Resolves when the copy is complete, and rejects if the kind cannot be listed. */
  async start(api: KubeApi, options: WatchOptions<T>): Promise<void> {
    const { path, onError } = options;
    const list = (): Promise<KubernetesListObject<KubernetesObject>> => api.get(path);
    // The informer would only report a failed list and try again, so the first is made here.
    let first: Awaited<ReturnType<typeof list>> | undefined = await list();
    const relist: typeof list = async () => {
      const answer = first ?? (await list());
      first = undefined;
      return answer;
    };
    const informer = new ListWatch(path, new EndingWatch(api), relist, false);
    const heed = (present: boolean) => (object: object) => {
      try {
        this.#note(object as ApiObject, present, options);
      } catch (error) {
        onError(error);
      }
    };
    informer.on('add', heed(true));
    informer.on('update', heed(true));
    informer.on('delete', heed(false));
    informer.on('error', (error: unknown) => {
      if (api.signal?.aborted) return;
      onError(error);
      sleep(RECONNECT_MS, undefined, { signal: api.signal })
        .then(() => informer.start())
        .catch(() => undefined);
    });
    api.signal?.addEventListener('abort', () => void informer.stop(), { once: true });
    await informer.start();
  }

  #note(object: ApiObject, present: boolean, options: WatchOptions<T>): void {
    const { read, essence = (value) => value, onChange } = options;
    const key = `${object.metadata.namespace}/${object.metadata.name}`;
    const [before, after] = [this.#values.get(key), read(object)];
    if (present) this.#values.set(key, after);
    else this.#values.delete(key);
    const same = present && before && JSON.stringify(essence(before)) === JSON.stringify(essence(after));
    if (!same) onChange(after);
  }
}

/** Stopping an informer misses a watch that is still connecting. */
class EndingWatch extends Watch {
  constructor(private readonly api: KubeApi) {
    super(api.kubeConfig);
  }

  override async watch(...parameters: Parameters<Watch['watch']>): Promise<AbortController> {
    const request = await super.watch(...parameters);
    if (this.api.signal?.aborted) request.abort();
    return request;
  }
}
