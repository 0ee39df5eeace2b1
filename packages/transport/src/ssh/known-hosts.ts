import { createHash, createHmac, randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { replaceFile } from '@k0sway/secrets';
import { Cache } from '../support/cache.js';
import { readIfPresent } from '../support/files.js';
import { matchesHost } from './patterns.js';
import { WireReader } from './wire.js';

/** OpenSSH gives each hashed line a salt of its own. Trying this many costs a tenth of a login. */
const SALTS_AT_A_GLANCE = 300;

export type Marker = '@revoked' | '@cert-authority';

/** Keys are in base64, as the file has them. */
interface Entry {
  marker: string | undefined;
  names: string[];
  key: string;
}

export function fingerprintOf(key: string): string {
  return `SHA256:${createHash('sha256').update(key, 'base64').digest('base64').replace(/=+$/, '')}`;
}

export function isFingerprint(text: string): boolean {
  return /^SHA256:[A-Za-z0-9+/]{43}$/.test(text);
}

export function typeOf(key: string): string {
  return new WireReader(Buffer.from(key, 'base64')).string().toString('latin1');
}

function hashName(name: string, salt: string): string {
  return `|1|${salt}|${createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64')}`;
}

function parseLine(line: string): Entry | undefined {
  const [, marker, names, key] = /^\s*(?:(@\S+)\s+)?([^#@\s]\S*)\s+\S+\s+(\S+)/.exec(line) ?? [];
  if (!names || !key) return undefined;
  return { marker, names: names.startsWith('|') ? [names] : names.toLowerCase().split(','), key };
}

function saltOf(name: string): string | undefined {
  return name.startsWith('|1|') ? name.split('|')[2] : undefined;
}

function isOf({ names }: Entry, name: string): boolean {
  const salt = saltOf(names[0] ?? '');
  return salt === undefined ? matchesHost(names, name) : names[0] === hashName(name, salt);
}

/** One known_hosts file, read once and indexed by name and by key. */
export class KnownHostsFile {
  readonly #path: string;
  readonly #byName = new Cache<Entry[]>();
  readonly #byKey = new Cache<Entry[]>();
  /** Those with a pattern or a marker, of which a file has few. */
  readonly #unindexed: Entry[] = [];
  readonly #salts = new Set<string>();
  readonly #spellings = new Cache<string[]>();
  // One salt for all that a run records: with one each, finding 1,000 hosts would take a million hashes.
  readonly #ownSalt = randomBytes(20).toString('base64');
  #endsMidLine: boolean;

  constructor(path: string) {
    this.#path = path;
    const text = readIfPresent(path) ?? '';
    this.#endsMidLine = text !== '' && !text.endsWith('\n');
    for (const line of text.split('\n')) this.#index(line);
  }

  /** Without a marker, this tries the name against every salt in the file. */
  keys(name: string, marker?: Marker): string[] {
    return this.#keysUnder(marker ? [] : this.#spellingsOf(name), name, marker);
  }

  /** As `keys`, but in a file of many salts it passes over the hashed lines. */
  keysAtAGlance(name: string): string[] {
    return this.#salts.size > SALTS_AT_A_GLANCE ? this.#keysUnder([name], name) : this.keys(name);
  }

  /** Quick in any file, since only the lines with this key are tried. */
  vouchesFor(name: string, key: string): boolean {
    return this.#byKey.get(key)?.some((entry) => !entry.marker && isOf(entry, name)) ?? false;
  }

  add(name: string, key: string, hashed: boolean): void {
    const line = this.#lineFor(name, key, hashed);
    this.append(`${this.#endsMidLine ? '\n' : ''}${line}\n`);
    this.#endsMidLine = false;
    this.#index(line);
  }

  append(text: string): void {
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    appendFileSync(this.#path, text, { mode: 0o600 });
  }

  /** Other names on a shared line, patterns, markers and comments stay. */
  async replace(name: string, key: string, hashed: boolean): Promise<void> {
    const text = readIfPresent(this.#path);
    if (!text) return this.add(name, key, hashed);
    const spellings = this.#spellingsOf(name);
    const kept = text
      .replace(/\n$/, '')
      .split('\n')
      .flatMap((line) => {
        const entry = parseLine(line);
        const others = entry?.names.filter((other) => !spellings.includes(other)) ?? [];
        if (!entry || entry.marker || others.length === entry.names.length) return [line];
        return others.length > 0 ? [line.replace(/\S+/, () => others.join(','))] : [];
      });
    const mode = statSync(this.#path, { throwIfNoEntry: false })?.mode;
    await replaceFile(this.#path, [...kept, this.#lineFor(name, key, hashed), ''].join('\n'), mode);
  }

  #keysUnder(spellings: readonly string[], name: string, marker?: Marker): string[] {
    return [
      ...spellings.flatMap((spelling) => this.#byName.get(spelling) ?? []),
      ...this.#unindexed.filter((entry) => entry.marker === marker && isOf(entry, name)),
    ].map(({ key }) => key);
  }

  /** The name itself, its hashes that the file holds, and the hash that we would record. */
  #spellingsOf(name: string): string[] {
    return this.#spellings.obtain(name, () => {
      const hashes = [...this.#salts].map((salt) => hashName(name, salt));
      const own = hashName(name, this.#ownSalt);
      return [own, ...hashes.filter((hash) => hash !== own && this.#byName.has(hash)), name];
    });
  }

  #lineFor(name: string, key: string, hashed: boolean): string {
    return `${hashed ? hashName(name, this.#ownSalt) : name} ${typeOf(key)} ${key}`;
  }

  #index(line: string): void {
    const entry = parseLine(line);
    if (!entry) return;
    this.#byKey.obtain(entry.key, () => []).push(entry);
    if (entry.marker ?? entry.names.some((name) => /[*?!]/.test(name)))
      return void this.#unindexed.push(entry);
    for (const name of entry.names) {
      this.#byName.obtain(name, () => []).push(entry);
      const salt = saltOf(name);
      if (salt !== undefined) this.#salts.add(salt);
    }
  }
}
