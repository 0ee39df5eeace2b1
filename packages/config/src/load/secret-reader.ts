import {
  openVault,
  Sensitive,
  urlCredentials,
  type Vault,
  type VaultProviders,
  type VaultSettings,
} from '@k0sway/secrets';
import { readText } from '../yaml/files.js';
import { descendants, entriesOf, textOf, type YamlNode } from '../yaml/node.js';
import { localPath, type Surroundings } from './context.js';

export interface SecretOptions {
  /** `skip` puts a placeholder for each reference, and reads nothing. */
  secrets?: 'resolve' | 'skip';
  /** Stands in for the vault that the file names, here and in every operation on the cluster. */
  vault?: Vault;
  /** What a file's vault of `type: plugin` may name. */
  vaults?: VaultProviders;
}

/** Whether it was given as a reference or as a `Sensitive`. */
export function isSecret(node: YamlNode): boolean {
  return node.secret === true || referenceOf(node) !== undefined;
}

interface Reference {
  source: 'env' | 'file' | 'vault';
  key: string;
}

export function referenceOf(node: YamlNode): Reference | undefined {
  const entries = entriesOf(node);
  const source = (['env', 'file', 'vault'] as const).find((name) => entries.has(name));
  const key = source && entries.size === 1 ? entries.get(source)?.content : undefined;
  return source && typeof key === 'string' ? { source, key } : undefined;
}

/** Resolves references, and remembers every secret that it meets. */
export class SecretReader {
  readonly #seen = new Map<string, Sensitive>();
  readonly #fromVault = new Map<string, Sensitive | undefined>();
  #vault: Vault | undefined;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly vaultSettings: VaultSettings | undefined,
    private readonly options: SecretOptions,
  ) {}

  get all(): Sensitive[] {
    return [...this.#seen.values()];
  }

  get resolves(): boolean {
    return this.options.secrets !== 'skip';
  }

  keep(text: string): Sensitive {
    const secret = new Sensitive(text);
    if (text !== '') this.#seen.set(text, secret);
    for (const credential of urlCredentials(text)) this.#seen.set(credential, new Sensitive(credential));
    return secret;
  }

  /** What is a secret in whichever field it stands: a `Sensitive`, and the credentials of a URL. */
  keepSecretsIn(document: YamlNode): void {
    for (const node of descendants(document)) {
      const text = textOf(node) ?? '';
      for (const secret of node.secret ? [text] : urlCredentials(text)) this.keep(secret);
    }
  }

  /** A secret given as text or by reference. A file of one line loses its line ending, unless `verbatim`. */
  async read(node: YamlNode, { verbatim = false } = {}): Promise<Sensitive | undefined> {
    const reference = referenceOf(node);
    if (reference && !this.resolves) return new Sensitive(`<${reference.source} ${reference.key}>`);
    const text = reference ? await this.#resolve(reference, node) : textOf(node);
    if (text === undefined) return undefined;
    const trimmed = reference?.source === 'file' && !verbatim;
    return this.keep(trimmed ? text.replace(/^([^\r\n]*)\r?\n$/, '$1') : text);
  }

  async #resolve({ source, key }: Reference, node: YamlNode): Promise<string | undefined> {
    const { env, report } = this.surroundings;
    if (source === 'file') return readText(localPath(key, this.surroundings), node, this.surroundings);
    if (source === 'vault') return this.#readVault(key, node);
    if (Object.hasOwn(env, key) && env[key]) return env[key];
    report.error(node, `the secret's environment variable ${key} is not set, or is empty`);
    return undefined;
  }

  async #readVault(key: string, node: YamlNode): Promise<string | undefined> {
    const { env, report, signal } = this.surroundings;
    // Settings are absent only when their faults have been reported.
    if (!this.vaultSettings) return undefined;
    this.#vault ??= openVault(this.vaultSettings, { env });
    if (!this.#fromVault.has(key)) this.#fromVault.set(key, await this.#vault.get(key, signal));
    const secret = this.#fromVault.get(key);
    if (!secret) report.error(node, `the vault has no key "${key}"`);
    return secret?.reveal();
  }
}
