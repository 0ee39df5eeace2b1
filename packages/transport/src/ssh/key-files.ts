import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Sensitive } from '@k0sway/secrets';
import { Cache } from '../support/cache.js';
import { readIfPresent } from '../support/files.js';
import type { Target } from './target.js';
import { WireReader } from './wire.js';

const DEFAULT_NAMES = ['id_ed25519', 'id_ecdsa', 'id_rsa', 'id_ed25519_sk', 'id_ecdsa_sk'];
const OPENSSH_MAGIC = 'openssh-key-v1\0';

/** What can be told of a key without its passphrase. */
export interface KeyFile {
  /** Absent for an inline key. */
  path?: string;
  /** Absent when the file is a public key, which selects a key in the agent. */
  privateText?: Sensitive;
  /** In base64. */
  publicKey?: string;
  encrypted: boolean;
  hasCertificate: boolean;
}

export class KeyFiles {
  readonly #files = new Cache<KeyFile | undefined>();
  readonly #home: string;

  constructor(home: string) {
    this.#home = home;
  }

  /** The keys that the connection or ssh_config names, and that exist. */
  named({ connection, identityFiles }: Target): KeyFile[] {
    const inline =
      connection.type === 'ssh' && connection.privateKey ? [describe(connection.privateKey.reveal())] : [];
    return [...inline, ...this.#read(identityFiles)];
  }

  /** The usual files in ~/.ssh, which count only when no key is named. */
  defaults(target: Target): KeyFile[] {
    if (this.named(target).length > 0) return [];
    return this.#read(DEFAULT_NAMES.map((name) => join(this.#home, '.ssh', name)));
  }

  #read(paths: string[]): KeyFile[] {
    return [...new Set(paths)].flatMap((path) => this.#files.obtain(path, () => readKey(path)) ?? []);
  }
}

function readKey(path: string): KeyFile | undefined {
  const companion = readIfPresent(`${path}.pub`);
  const text = readIfPresent(path) ?? companion;
  if (text === undefined) return undefined;
  const key = describe(text);
  return {
    ...key,
    path,
    publicKey: key.publicKey ?? companion?.trim().split(/\s+/)[1],
    hasCertificate: existsSync(`${path.replace(/\.pub$/, '')}-cert.pub`),
  };
}

function describe(text: string): KeyFile {
  const [, publicKey] = /^\s*(?:ssh|ecdsa|sk)-\S+\s+(\S+)/.exec(text) ?? [];
  if (publicKey) return { publicKey, encrypted: false, hasCertificate: false };
  const key = {
    privateText: new Sensitive(text),
    encrypted: /^(Proc-Type:.*|-+BEGIN )ENCRYPTED/m.test(text),
    hasCertificate: false,
  };
  const body = Buffer.from(text.replace(/-----[^-]+-----/g, ''), 'base64');
  if (body.toString('latin1', 0, OPENSSH_MAGIC.length) !== OPENSSH_MAGIC) return key;

  const fields = new WireReader(body, OPENSSH_MAGIC.length);
  const cipher = fields.string().toString();
  fields.string(); // The key derivation.
  fields.string(); // Its options.
  fields.uint32(); // The number of keys.
  return { ...key, encrypted: cipher !== 'none', publicKey: fields.string().toString('base64') };
}
