import { K0swayError } from '../error.js';
import { isRecord } from '../records.js';
import { Sensitive } from '../sensitive.js';
import type { HashicorpSettings, Vault } from '../vault.js';
import { type Answer, callVault } from './client.js';

const DEFAULT_FIELD = 'value';
const WRITE_ATTEMPTS = 20;

interface Entry {
  fields: Record<string, unknown>;
  /** 0 when the path was never written. */
  version: number;
}

/** A KV version 2 engine. A key is `path` or `path#field`. */
export class HashicorpVault implements Vault {
  readonly #settings: HashicorpSettings;
  readonly #env: NodeJS.ProcessEnv;

  constructor(settings: HashicorpSettings, env: NodeJS.ProcessEnv) {
    this.#settings = settings;
    this.#env = env;
  }

  async get(key: string, signal?: AbortSignal): Promise<Sensitive | undefined> {
    const { path, field } = this.#locate(key);
    const { fields } = await this.#read(path, signal);
    if (!Object.hasOwn(fields, field)) return undefined;
    const value = fields[field];
    return new Sensitive(typeof value === 'string' ? value : JSON.stringify(value));
  }

  async set(key: string, value: Sensitive, signal?: AbortSignal): Promise<void> {
    const { path, field } = this.#locate(key);
    for (let attempt = 1; ; attempt++) {
      const { fields, version } = await this.#read(path, signal);
      const body = { options: { cas: version }, data: { ...fields, [field]: value.reveal() } };
      const answer = await callVault(this.#settings, this.#env, { path, body, signal });
      if (answer.status === 200 && isRecord(answer.body?.data)) return;
      const lostRace = reasonOf(answer).includes('check-and-set');
      if (!lostRace || attempt === WRITE_ATTEMPTS) throw refusal('write', path, answer);
    }
  }

  async #read(path: string, signal?: AbortSignal): Promise<Entry> {
    const answer = await callVault(this.#settings, this.#env, { path, signal });
    const { data, errors } = answer.body ?? {};
    // A deleted version is a 404 that still has metadata; a missing mount is a 404 with errors.
    if (isRecord(data) && isRecord(data.metadata) && typeof data.metadata.version === 'number') {
      return { fields: isRecord(data.data) ? data.data : {}, version: data.metadata.version };
    }
    if (answer.status === 404 && Array.isArray(errors) && errors.length === 0)
      return { fields: {}, version: 0 };
    throw refusal('read', path, answer);
  }

  #locate(key: string): { path: string; field: string } {
    const [name = '', field = DEFAULT_FIELD, ...surplus] = key.split('#');
    if (!field || surplus.length > 0 || name.split('/').some((segment) => /^\.{0,2}$/.test(segment))) {
      throw new K0swayError('vault-key-invalid', `"${key}" is not a Vault key.`, {
        kind: 'usage',
        hint: 'Write path or path#field, such as clusters/prod#kubeconfig.',
      });
    }
    return { path: `${this.#settings.mount.replace(/^\/|\/$/g, '')}/data/${name}`, field };
  }
}

function reasonOf({ status, body }: Answer): string {
  const said = [body?.errors, body?.warnings].flat().filter((line) => typeof line === 'string');
  return [`HTTP ${status}`, ...said].join(': ').replace(/\s+/g, ' ').trim();
}

function refusal(verb: string, path: string, answer: Answer): K0swayError {
  const denied = answer.status === 403;
  return new K0swayError(
    denied ? 'vault-denied' : 'vault-failed',
    `Cannot ${verb} ${path} in Vault (${reasonOf(answer)}).`,
    {
      hint: denied
        ? 'Check that the token is still valid, and that its policy covers this path.'
        : 'Check that the server is unsealed and active, and that the mount is a KV version 2 engine.',
    },
  );
}
