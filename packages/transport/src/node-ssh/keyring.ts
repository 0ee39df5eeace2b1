import type { Sensitive } from '@k0sway/secrets';
import ssh2, { type ParsedKey } from 'ssh2';
import type { Context } from '../ssh/context.js';
import type { KeyFile } from '../ssh/key-files.js';
import { Cache } from '../support/cache.js';

/** Parses each private key once: decrypting one takes a good part of a second. */
export class Keyring {
  readonly #keys = new Cache<ParsedKey | Error>();
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** The key, or in a few words why it cannot be used. */
  async unlock(
    { path, privateText, encrypted }: KeyFile,
    given: Sensitive | undefined,
  ): Promise<ParsedKey | string> {
    if (!privateText) return 'not in the agent';
    let passphrase = encrypted ? given : undefined;
    if (encrypted && path) passphrase ??= await this.#context.passphrase(path);
    if (encrypted && !passphrase) return 'encrypted, and not in the agent';
    const [text, secret] = [privateText.reveal(), passphrase?.reveal()];
    const key = this.#keys.obtain(`${text}\0${secret}`, () => ssh2.utils.parseKey(text, secret));
    if (key && !(key instanceof Error) && key.isPrivateKey()) return key;
    return encrypted ? 'wrong passphrase' : 'not a private key';
  }
}
