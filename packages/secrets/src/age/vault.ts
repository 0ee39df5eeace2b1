import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { isK0swayError, K0swayError, messageOf } from '../error.js';
import { readIfPresent, updatePrivateFile } from '../files.js';
import { Sensitive } from '../sensitive.js';
import type { AgeSettings, Vault } from '../vault.js';
import { type Contents, formatContents, parseContents } from './contents.js';
import { ownRecipient } from './identity.js';
import { decryptStream, encryptStream } from './streams.js';

/** One age-encrypted JSON file. */
export class AgeVault implements Vault {
  readonly #settings: AgeSettings;
  readonly #env: NodeJS.ProcessEnv;
  #last: { file: Buffer; contents: Contents } | undefined;

  constructor(settings: AgeSettings, env: NodeJS.ProcessEnv) {
    this.#settings = settings;
    this.#env = env;
  }

  async get(key: string, signal?: AbortSignal): Promise<Sensitive | undefined> {
    signal?.throwIfAborted();
    const file = await readIfPresent(this.#settings.path).catch(this.#fail);
    if (!file) return undefined;
    // A cluster file may refer to many keys: decrypt once for all of them.
    if (!this.#last?.file.equals(file)) {
      this.#last = { file, contents: await this.#decrypt(file).catch(this.#fail) };
    }
    const value = this.#last.contents.secrets.get(key);
    return value === undefined ? undefined : new Sensitive(value);
  }

  async set(key: string, value: Sensitive, signal?: AbortSignal): Promise<void> {
    const update = async (file: Buffer | undefined): Promise<Buffer> => {
      const { recipients, secrets }: Contents = file
        ? await this.#decrypt(file)
        : { recipients: [], secrets: new Map() };
      secrets.set(key, value.reveal());
      return encrypt({ recipients: await this.#readers(recipients), secrets });
    };
    await updatePrivateFile(this.#settings.path, update, signal).catch(this.#fail);
  }

  /** Those who can open the file, and whom a rekey would lock out. */
  async unlistedReaders(): Promise<string[]> {
    const file = await readIfPresent(this.#settings.path).catch(this.#fail);
    return file ? this.#unlisted(await this.#decrypt(file).catch(this.#fail)) : [];
  }

  /** Locks out nobody but those in `leaving`. */
  async rekey(leaving: readonly string[]): Promise<string[]> {
    await updatePrivateFile(this.#settings.path, async (file) => {
      if (!file) throw new K0swayError('vault-missing', 'There is no such file.', { kind: 'usage' });
      const contents = await this.#decrypt(file);
      const lockedOut = (await this.#unlisted(contents)).filter((reader) => !leaving.includes(reader));
      if (lockedOut.length === 0) return encrypt({ ...contents, recipients: await this.#readers() });
      throw new K0swayError('needs-confirmation', `A rekey would lock out ${lockedOut.join(', ')}.`, {
        kind: 'refused',
        hint: 'List them under spec.vault.recipients, or confirm it.',
      });
    }).catch(this.#fail);
    return this.#readers();
  }

  async #unlisted({ recipients }: Contents): Promise<string[]> {
    const readers = await this.#readers();
    return recipients.filter((recipient) => !readers.includes(recipient));
  }

  async #readers(earlier: readonly string[] = []): Promise<string[]> {
    return [...new Set([...this.#settings.recipients, ...earlier, await ownRecipient({ env: this.#env })])];
  }

  async #decrypt(file: Buffer): Promise<Contents> {
    const plain = await decryptStream(Readable.from([file]), { env: this.#env });
    return parseContents(await text(plain));
  }

  readonly #fail = (cause: unknown): never => {
    if (cause instanceof Error && cause.name === 'AbortError') throw cause;
    const { code = 'vault-unusable', kind, hint } = isK0swayError(cause) ? cause : {};
    throw new K0swayError(code, `Vault ${this.#settings.path}: ${messageOf(cause)}`, { kind, hint, cause });
  };
}

async function encrypt(contents: Contents): Promise<Buffer> {
  const plain = Readable.from([Buffer.from(formatContents(contents))]);
  return buffer(await encryptStream(contents.recipients, plain));
}
