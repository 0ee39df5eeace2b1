import { transportError } from '../errors.js';
import { Cache } from '../support/cache.js';
import { listAgentKeys } from './agent.js';
import { type KeyFile, KeyFiles } from './key-files.js';
import type { Target } from './target.js';

/** The keys that a login can choose from. */
export interface Identities {
  named: KeyFile[];
  defaults: KeyFile[];
  /** Public keys in base64. */
  inAgent: string[];
}

export class IdentityFinder {
  readonly #files: KeyFiles;
  readonly #agents = new Cache<Promise<string[]>>();

  constructor(home: string) {
    this.#files = new KeyFiles(home);
  }

  async find(target: Target): Promise<Identities> {
    const { agentSocket: socket, connection, identityFiles, label } = target;
    const named = this.#files.named(target);
    if (connection.keyPath !== undefined && !named.some(({ path }) => path === identityFiles[0])) {
      throw transportError('login-failed', `The key of ${label}, ${connection.keyPath}, does not exist`, {
        hint: "Correct the host's keyPath.",
      });
    }
    const inAgent = socket ? await this.#agents.obtain(socket, () => listAgentKeys(socket)) : [];
    return { named, defaults: this.#files.defaults(target), inAgent };
  }
}
