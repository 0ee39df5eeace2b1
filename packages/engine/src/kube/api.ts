import { setTimeout as sleep } from 'node:timers/promises';
import type { Host } from '@k0sway/config';
import { isK0swayError, K0swayError, type MaybeSensitive, Sensitive } from '@k0sway/secrets';
import type { Output, RunOptions } from '../host/shell.js';
import type { Variables } from '../host/variables.js';
import type { ObservedHost } from '../observe/facts.js';
import type { Session } from '../session.js';
import { Answers, NOT_FOUND } from './answers.js';
import { kindQuery, type Named } from './identity.js';
import type { NodePatch } from './nodes.js';

/** A host whose k0s can talk to the API. */
export interface Gateway {
  host: Host;
  paths: { binary: string; dataDir: string };
}

interface CallOptions extends RunOptions {
  /** Errors that count as success. */
  tolerate?: RegExp;
  /** For a call that must not be repeated. */
  once?: boolean;
}

const PATIENCE_MS = 60_000;
const PASSING =
  /curl: \((7|28)\)|returned error: (401|429|5\d\d)|connection refused|was refused|connection reset|EOF|timeout|deadline exceeded|ServiceUnavailable|etcdserver|not ready|shutting down|Unauthorized/i;

export function gatewayVariables({ paths }: Gateway): Variables {
  return { BINARY: paths.binary, DATA_DIR: paths.dataDir };
}

/** The Kubernetes API, through `k0s kubectl` on whichever controller answers. */
export class KubeApi {
  #gateways: Gateway[];

  constructor(
    private readonly session: Session,
    gateways: readonly Gateway[],
    private readonly credentials = 'pki/admin.conf',
  ) {
    this.#gateways = [...gateways];
  }

  add(gateway: Gateway): void {
    this.#gateways = [...this.#gateways.filter(({ host }) => host !== gateway.host), gateway];
  }

  remove(host: Host): void {
    this.#gateways = this.#gateways.filter((gateway) => gateway.host !== host);
  }

  /** Several reads in one round trip. */
  async query(queries: readonly string[], objects = ''): Promise<Answers> {
    const { output, host } = await this.#onAny('query', { QUERIES: queries, OBJECTS: objects });
    return new Answers(host.name, output.sections);
  }

  async get<T>(path: string): Promise<T | undefined> {
    const text = (await this.#onAny('get', { API_PATH: path }, { tolerate: NOT_FOUND })).output.stdout;
    return text === '' ? undefined : (JSON.parse(text) as T);
  }

  /** An object that is there already is taken for our own earlier try. */
  async create(path: string, object: object): Promise<void> {
    await this.#onAny(
      'write-object',
      { API_PATH: path, OBJECT: asJson(object) },
      { tolerate: /\(AlreadyExists\)/ },
    );
  }

  async delete(path: string): Promise<void> {
    await this.#onAny('write-object', { API_PATH: path, OBJECT: '' }, { tolerate: NOT_FOUND });
  }

  async patch(
    object: Omit<Named, 'name'> & { name: string | readonly string[] },
    patch: object,
  ): Promise<void> {
    const place = object.namespace ? ['-n', object.namespace] : [];
    const words = [
      'patch',
      kindQuery(object),
      ...[object.name].flat(),
      ...place,
      '--type=merge',
      '--patch-file',
      '/dev/stdin',
    ];
    await this.kubectl(words, { stdin: asJson(patch) });
  }

  /** A patch of its own for each node, in one command. Resolves to those that had moved, or are gone. */
  async patchNodes(patches: ReadonlyMap<string, NodePatch>): Promise<string[]> {
    const pairs = [...patches].flatMap(([name, patch]) => [name, JSON.stringify(patch)]);
    const { sections } = (await this.#onAny('patch-nodes', { PATCHES: pairs })).output;
    return [...patches.keys()].filter((name) => sections.has(`stale ${name}`));
  }

  async kubectl(words: readonly string[], options: CallOptions = {}): Promise<string> {
    const limit = options.timeoutMs ? [] : ['--request-timeout=20s'];
    const variables = { ARGUMENTS: [...limit, ...words], CREDENTIALS: this.credentials };
    return (await this.#onAny('kubectl', variables, options)).output.stdout;
  }

  /** One of k0s's own commands, such as `etcd leave`. */
  async k0s(words: readonly MaybeSensitive[], options: CallOptions = {}): Promise<string> {
    return (await this.#onAny('k0s', { ARGUMENTS: words }, options)).output.stdout;
  }

  /** Every call is safe to repeat, so a passing failure moves on to the next controller. */
  async #onAny(
    script: string,
    variables: Variables,
    { tolerate, once, ...options }: CallOptions = {},
  ): Promise<{ output: Output; host: Host }> {
    const deadline = Date.now() + PATIENCE_MS;
    for (let attempt = 1; ; attempt++) {
      const [gateway] = this.#gateways;
      if (!gateway) throw noApi();
      const shell = this.session.shell(gateway.host);
      try {
        const output = await shell.attempt(script, { ...variables, ...gatewayVariables(gateway) }, options);
        if (output.exitCode === 0 || tolerate?.test(output.stderr)) return { output, host: gateway.host };
        throw shell.failure(output);
      } catch (error) {
        const gone =
          isK0swayError(error) &&
          ['unreachable', 'command-timeout'].includes(error.code) &&
          attempt < this.#gateways.length;
        if (once || !(gone || isPassing(error)) || Date.now() > deadline) throw error;
      }
      if (this.#gateways.includes(gateway)) this.add(gateway);
      if (attempt >= this.#gateways.length) await sleep(500, undefined, { signal: options.signal });
    }
  }
}

/** The API through those of the hosts that serve it. */
export function apiOf(session: Session, hosts: readonly ObservedHost[]): KubeApi {
  const serving = hosts.filter(({ facts }) => facts.apiReady);
  return new KubeApi(
    session,
    serving.map(({ host, facts }) => ({ host, paths: facts.paths })),
  );
}

function isPassing(error: unknown): boolean {
  if (!isK0swayError(error)) return false;
  return error.code === 'connection-lost' || (error.code === 'command-failed' && PASSING.test(error.message));
}

function asJson(object: object): Sensitive {
  return new Sensitive(JSON.stringify(object));
}

export function noApi(): K0swayError {
  return new K0swayError('api-down', 'No controller has an API server that answers.', {
    hint: '`k0sway status` shows where the hosts stand, and `k0sway apply` starts those that are stopped.',
  });
}
