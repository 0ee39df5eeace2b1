import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Agent, request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { isK0swayError, K0swayError, messageOf } from '@k0sway/secrets';
import type { KubeConfig } from '@kubernetes/client-node';
import { type DataLookup, dataSchemas, type Manifest } from '../resources/data.js';
import { corePath, pathOf } from './paths.js';

const FIELD_MANAGER = 'k0s-bootstrap';
const TIMEOUT_MS = 10_000;
const IDLE_MS = 60_000;

export interface ApiObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace: string;
    uid: string;
    resourceVersion: string;
    generation?: number;
    deletionTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string }[];
  };
  data?: Record<string, string>;
  spec?: unknown;
  status?: unknown;
}

/** For `catch`: the given HTTP status is an answer, not a failure. */
export function tolerate(status: number): (error: unknown) => undefined {
  return (error) => {
    if (isK0swayError(error) && error.details?.status === status) return undefined;
    throw error;
  };
}

/**
 * Requests with the official client's credentials. Its own request methods shake hands anew for each
 * call and can be neither aborted nor timed out.
 */
export class KubeApi {
  readonly #agent = new Agent({ keepAlive: true, timeout: IDLE_MS });

  constructor(
    readonly kubeConfig: KubeConfig,
    readonly signal?: AbortSignal,
  ) {}

  get<T = ApiObject>(path: string): Promise<T> {
    return this.#send('GET', path);
  }

  find<T = ApiObject>(path: string): Promise<T | undefined> {
    return this.get<T>(path).catch(tolerate(404));
  }

  create(object: Manifest): Promise<ApiObject> {
    const collection = pathOf({ ...object, metadata: { namespace: object.metadata.namespace } });
    return this.#send('POST', `${collection}?fieldManager=${FIELD_MANAGER}`, object);
  }

  /** Whoever creates it first wins, and everybody gets the winner's. */
  async findOrCreate(path: string, make: () => Promise<Manifest> | Manifest): Promise<ApiObject> {
    const found = await this.find(path);
    if (found) return found;
    const created = await this.create(await make()).catch(tolerate(409));
    return created ?? this.get(path);
  }

  apply(object: Manifest): Promise<ApiObject> {
    const path = `${pathOf(object)}?fieldManager=${FIELD_MANAGER}&force=true`;
    return this.#send('PATCH', path, object, 'application/apply-patch+yaml');
  }

  /** With `metadata.resourceVersion` in it, the patch fails with 409 if the object has changed. */
  patch(path: string, change: object): Promise<ApiObject> {
    return this.#send(
      'PATCH',
      `${path}?fieldManager=${FIELD_MANAGER}`,
      change,
      'application/merge-patch+json',
    );
  }

  async delete(path: string): Promise<void> {
    await this.#send('DELETE', path).catch(tolerate(404));
  }

  lookupIn(namespace: string): DataLookup {
    return async (kind, name) => {
      const object = await this.find(corePath(kind, namespace, name));
      return object && dataSchemas[kind].parse(object);
    };
  }

  async #send<T>(method: string, path: string, body?: object, type = 'application/json'): Promise<T> {
    const failure = (cause: string, status?: number): K0swayError =>
      new K0swayError('kubernetes-api', `${method} ${path.replace(/\?.*/, '')}: ${cause}`, {
        details: { status },
      });
    const { status, answer } = await this.#exchange(method, path, type, body).catch((error: unknown) => {
      this.signal?.throwIfAborted();
      throw failure(messageOf(error));
    });
    if (status < 300) return JSON.parse(answer) as T;
    const reason = answer.startsWith('{') ? (JSON.parse(answer) as { message?: string }).message : undefined;
    throw failure(reason ?? `the server answered ${status}`, status);
  }

  async #exchange(
    method: string,
    path: string,
    type: string,
    body?: object,
  ): Promise<{ status: number; answer: string }> {
    const { server = '', proxyUrl } = this.kubeConfig.getCurrentCluster() ?? {};
    const options: RequestOptions = { method, headers: { 'content-type': type, 'user-agent': 'k0sway' } };
    await this.kubeConfig.applyToHTTPSOptions(options);
    const outgoing = request(server + path, {
      ...options,
      signal: this.signal,
      ...(!proxyUrl && { agent: this.#agent }),
    });
    const timer = setTimeout(
      () => outgoing.destroy(new Error(`no answer in ${TIMEOUT_MS / 1000}s`)),
      TIMEOUT_MS,
    );
    try {
      // A failure in mid-answer also ends the answer, and is reported from there.
      outgoing.on('error', () => undefined).end(JSON.stringify(body));
      const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
      return { status: response.statusCode ?? 500, answer: await text(response) };
    } finally {
      clearTimeout(timer);
    }
  }
}
