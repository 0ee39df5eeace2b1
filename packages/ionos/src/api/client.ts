import * as z from 'zod';
import type { RunOptions } from '../events.js';
import { type Named, namedSchema, type NodePool, poolSchema } from '../pool.js';
import type { Access } from '../request/access.js';
import { badAnswer, hasCode } from './failures.js';
import { Http } from './http.js';

const MOST_PAGES = 100;

export async function withClient<T>(
  access: Access,
  options: RunOptions,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const { openDispatcher } = await import('./dispatcher.js');
  const dispatcher = openDispatcher(access);
  try {
    return await work(new Client(new Http(access, dispatcher, options)));
  } finally {
    await dispatcher.destroy();
  }
}

/** The few calls of the Cloud API that node pools need. `cluster` and `pool` are ids. */
export class Client {
  constructor(private readonly http: Http) {}

  clusters(): Promise<Named[]> {
    return this.#list('/k8s', namedSchema);
  }

  datacenters(): Promise<Named[]> {
    return this.#list('/datacenters', namedSchema);
  }

  pools(cluster: string): Promise<NodePool[]> {
    return this.#list(poolsPath(cluster), poolSchema);
  }

  pool(cluster: string, pool: string): Promise<NodePool | undefined> {
    return this.#call(poolSchema, 'GET', poolsPath(cluster, pool)).catch(ignoreNotFound);
  }

  create(cluster: string, properties: object): Promise<NodePool> {
    return this.#call(poolSchema, 'POST', poolsPath(cluster), { properties });
  }

  update(cluster: string, pool: string, properties: object): Promise<NodePool> {
    return this.#call(poolSchema, 'PUT', poolsPath(cluster, pool), { properties });
  }

  async delete(cluster: string, pool: string): Promise<void> {
    await this.http.send('DELETE', poolsPath(cluster, pool)).catch(ignoreNotFound);
  }

  async #list<T extends Named>(path: string, item: z.ZodType<T>): Promise<T[]> {
    const page = z.object({
      items: z.array(item),
      _links: z.object({ next: z.string().optional() }).optional(),
    });
    // Pages may overlap when the list changes between them.
    const found = new Map<string, T>();
    const query = new URLSearchParams({ depth: '1' });
    for (let count = 0; count < MOST_PAGES; count++) {
      const { items, _links } = await this.#call(page, 'GET', `${path}?${query.toString()}`);
      for (const each of items) found.set(each.id, each);
      if (!_links?.next || items.length === 0) return [...found.values()];
      // Only the link's position is used, so that credentials never follow it to another server.
      for (const [key, value] of new URLSearchParams(_links.next.split('?')[1])) {
        if (key === 'offset' || key === 'limit') query.set(key, value);
      }
    }
    throw badAnswer(`GET ${path}`, `the list has over ${MOST_PAGES} pages`);
  }

  async #call<T>(schema: z.ZodType<T>, ...request: Parameters<Http['send']>): Promise<T> {
    const { success, data, error } = schema.safeParse(await this.http.send(...request));
    if (success) return data;
    const [issue] = error.issues;
    throw badAnswer(
      `${request[0]} ${request[1]}`,
      `${issue?.path.join('.') || 'the body'}: ${issue?.message}`,
    );
  }
}

function poolsPath(cluster: string, ...pool: string[]): string {
  return ['', 'k8s', cluster, 'nodepools', ...pool].map(encodeURIComponent).join('/');
}

function ignoreNotFound(error: unknown): undefined {
  if (hasCode(error, 'ionos-not-found')) return undefined;
  throw error;
}
