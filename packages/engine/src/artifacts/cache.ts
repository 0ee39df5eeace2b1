import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { replaceFile, type Sensitive } from '@k0sway/secrets';
import { sha256 } from '../digest.js';
import type { EngineEvent } from '../events.js';
import { readIfThere } from '../store.js';
import { digestMismatch } from './artifact.js';
import type { Download } from './download.js';
import { transferReporter } from './progress.js';

interface Surroundings {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  emit: (event: EngineEvent) => void;
}

/** Below this, hashing a file is quicker than looking its digest up. */
const WORTH_REMEMBERING_BYTES = 4 << 20;

/** Downloads, kept by digest, and the digests of large local files. Each is worked out once in a run. */
export class Cache {
  readonly #pending = new Map<string, Promise<string>>();
  readonly #root: string;

  constructor(private readonly surroundings: Surroundings) {
    const { K0SWAY_CACHE_DIR, XDG_CACHE_HOME, HOME } = surroundings.env;
    this.#root = K0SWAY_CACHE_DIR || join(XDG_CACHE_HOME || join(HOME || homedir(), '.cache'), 'k0sway');
  }

  /** No write leaves a file's change time as it was, so an unchanged stamp means an unchanged digest. */
  digestOf(path: string): Promise<string> {
    return this.#once(`digest ${path}`, async () => {
      const { ino, size, ctimeNs } = await stat(path, { bigint: true });
      if (size < WORTH_REMEMBERING_BYTES) return sha256(await readFile(path));
      const note = join(this.#root, 'digests', sha256(path));
      const stamp = `${ino} ${size} ${ctimeNs} `;
      const known = await readIfThere(note).catch(() => undefined);
      if (known?.startsWith(stamp)) return known.slice(stamp.length);
      const digest = await hashFile(path);
      await replaceFile(note, stamp + digest).catch(() => undefined);
      return digest;
    });
  }

  /** The path of a verified copy. */
  fetch(name: string, url: string, digest: string, token?: Sensitive): Promise<string> {
    return this.#once(`blob ${digest}`, async () => {
      const path = this.pathOf(digest);
      if (existsSync(path) && (await this.digestOf(path)) === digest) return path;
      await mkdir(dirname(path), { recursive: true });
      const onProgress = transferReporter(this.surroundings.emit, { name });
      await downloadVerified({ ...this.surroundings, url, token, path, onProgress }, name, digest);
      return path;
    });
  }

  /** The path of one file out of an archive. */
  async unpack(archive: string, name: string): Promise<string> {
    const path = join(this.#root, 'unpacked', await this.digestOf(archive), name);
    return this.#once(`member ${path}`, async () => {
      if (existsSync(path)) return path;
      const { readMember } = await import('./unpack.js');
      await replaceFile(path, await readMember(archive, name));
      return path;
    });
  }

  holds(digest: string | undefined): boolean {
    return digest !== undefined && existsSync(this.pathOf(digest));
  }

  pathOf(digest: string): string {
    return join(this.#root, 'sha256', digest);
  }

  /** A small text. Unless the kept copy `serves`, it is asked for again, and the copy is used only when that fails. */
  text(
    url: string,
    { token, serves }: { token?: Sensitive; serves: (kept: string) => boolean },
  ): Promise<string> {
    return this.#once(`text ${url}`, async () => {
      const path = join(this.#root, 'texts', sha256(url));
      const kept = await readIfThere(path);
      if (kept !== undefined && serves(kept)) return kept;
      await mkdir(dirname(path), { recursive: true });
      const mine = `${path}.${randomUUID()}`;
      try {
        await download({ ...this.surroundings, url, token, path: mine });
        await rename(mine, path);
      } catch (error) {
        await rm(mine, { force: true });
        if (kept === undefined) throw error;
      }
      return readFile(path, 'utf8');
    });
  }

  #once(key: string, work: () => Promise<string>): Promise<string> {
    const result = this.#pending.get(key) ?? work();
    this.#pending.set(key, result);
    return result;
  }
}

/** Carries on from what an earlier run left, and keeps what it has for a later one. */
async function downloadVerified(request: Download, name: string, digest: string): Promise<void> {
  // A run takes the partial file for its own, so that two runs never write to one.
  const shared = `${request.path}.part`;
  const mine = `${request.path}.${randomUUID()}`;
  const resumed = await rename(shared, mine).then(
    () => true,
    () => false,
  );
  const complete = async (): Promise<string> => {
    try {
      await download({ ...request, path: mine });
    } catch (error) {
      await rename(mine, shared).catch(() => undefined);
      throw error;
    }
    return hashFile(mine);
  };

  let actual = await complete();
  if (actual !== digest && resumed) {
    // What was there may have been the damaged part.
    await rm(mine);
    actual = await complete();
  }
  if (actual === digest) return rename(mine, request.path);
  await rm(mine);
  throw digestMismatch(`The download of ${name}`, digest, actual);
}

/** The HTTP client is slow to load, and most runs need none. */
async function download(request: Download): Promise<void> {
  await (await import('./download.js')).download(request);
}

async function hashFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 4 << 20 }), hash);
  return hash.digest('hex');
}
