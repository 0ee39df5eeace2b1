import { posix } from 'node:path';
import {
  type Architecture,
  channelUrl,
  type Digests,
  parseChecksums,
  parseVersion,
  releaseUrls,
} from '@k0sway/config';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { DIGEST_ANNOTATION } from '../resources/digests.js';
import { fetchThroughProxy } from './fetch-text.js';

const ARCHITECTURES: readonly Architecture[] = ['amd64', 'arm64', 'arm', 'riscv64'];
const REMEMBER_MS = 60_000;

export interface Download {
  arch: Architecture;
  url: string;
  sha256: string;
}

interface Wanted {
  version?: string;
  url?: string;
  sha256?: Digests;
}

export interface ReleaseOptions {
  /** Stands in for the releases' base URL. */
  mirror?: string;
  /** Your own way to get the stable channel and the lists of checksums. */
  fetchText?: (url: string, signal?: AbortSignal) => Promise<string>;
  signal?: AbortSignal;
}

/** Pins what a machine downloads. It uses the network only for a version or a digest that is not given. */
export class Releases {
  readonly #texts = new Map<string, { at: number; text: Promise<string> }>();

  constructor(private readonly options: ReleaseOptions = {}) {}

  async pin({ url, ...wanted }: Wanted): Promise<Download[]> {
    const given = wanted.sha256 ?? blobDigests(url);
    const downloads = (digests: Digests, urlOf: (arch: Architecture) => string): Download[] =>
      ARCHITECTURES.flatMap((arch) =>
        digests[arch] ? [{ arch, url: urlOf(arch), sha256: digests[arch] }] : [],
      );
    if (url && given) return downloads(given, () => url);
    if (url && !wanted.version) throw noDigest('The config names a downloadURL and no version.');
    const version = wanted.version ?? (await this.#stableVersion());
    const digests = given ?? (await this.#listedDigests(version));
    return downloads(digests, (arch) => url ?? this.#urls(version, arch).binary);
  }

  async #stableVersion(): Promise<string> {
    const unknown = (cause: string): K0swayError =>
      new K0swayError('no-version', `No version is given, and the latest could not be looked up: ${cause}.`, {
        hint: 'Set spec.version, or pass --k0s-version.',
      });
    const text = await this.#text(channelUrl('stable'), unknown);
    const version = parseVersion(text.trim());
    if (!version) throw unknown('the stable channel names no k0s version');
    return version.text;
  }

  async #listedDigests(version: string): Promise<Digests> {
    const unlisted = (cause: string): K0swayError =>
      noDigest(`The list of checksums of ${version} could not be used: ${cause}.`);
    const list = parseChecksums(await this.#text(this.#urls(version, 'amd64').checksums, unlisted));
    const digests = ARCHITECTURES.flatMap((arch) => {
      const digest = list.get(decodeURIComponent(posix.basename(this.#urls(version, arch).binary)));
      return digest ? [[arch, digest] as const] : [];
    });
    if (digests.length === 0) throw unlisted('it names no k0s binary');
    return Object.fromEntries(digests);
  }

  #urls(version: string, arch: Architecture): ReturnType<typeof releaseUrls> {
    return releaseUrls({ version, arch, mirror: this.options.mirror?.replace(/\/$/, '') });
  }

  /** Hundreds of configs share one answer, a failure included. */
  #text(url: string, failure: (cause: string) => K0swayError): Promise<string> {
    const { fetchText = fetchThroughProxy, signal } = this.options;
    let known = this.#texts.get(url);
    if (!known || Date.now() - known.at > REMEMBER_MS) {
      known = { at: Date.now(), text: fetchText(url, signal) };
      this.#texts.set(url, known);
    }
    return known.text.catch((error: Error) => {
      signal?.throwIfAborted();
      throw failure(messageOf(error.cause ?? error));
    });
  }
}

/** A blob's name is its digest. */
function blobDigests(url = ''): Digests | undefined {
  const digest = /^oci:.*@sha256:([\da-f]{64})$/.exec(url)?.[1];
  return digest ? Object.fromEntries(ARCHITECTURES.map((arch) => [arch, digest])) : undefined;
}

function noDigest(cause: string): K0swayError {
  const cure = `Pass --sha256, or set the annotation ${DIGEST_ANNOTATION}.`;
  return new K0swayError('no-digest', `There is no digest to check the download of k0s against. ${cause}`, {
    kind: 'refused',
    hint: cure,
  });
}
