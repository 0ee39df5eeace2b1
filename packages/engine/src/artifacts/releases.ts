import { posix } from 'node:path';
import {
  channelUrl,
  expandUrlTokens,
  type Host,
  parseChecksums,
  parseVersion,
  releaseUrls,
} from '@k0sway/config';
import { K0swayError, messageOf, type Sensitive } from '@k0sway/secrets';
import { refusal } from '../errors.js';
import type { Session } from '../session.js';
import type { Origin } from './artifact.js';
import type { Cache } from './cache.js';
import type { Build } from './destinations.js';

export async function channelVersion(cache: Cache, channel: 'stable' | 'latest'): Promise<string> {
  const url = channelUrl(channel);
  const version = parseVersion((await cache.text(url, { serves: () => false })).trim());
  if (version) return version.text;
  throw new K0swayError('download-failed', `${url} names no k0s version.`, { hint: 'Set spec.k0s.version.' });
}

export async function k0sctlVersion(cache: Cache, channel: 'stable' | 'latest'): Promise<string> {
  const url = 'https://api.github.com/repos/k0sproject/k0sctl/releases?per_page=20';
  const listing = await cache.text(url, { serves: () => false });
  // GitHub lists the newest first.
  const releases = JSON.parse(listing) as { tag_name: string; prerelease: boolean }[];
  const newest = releases.find(({ prerelease }) => channel === 'latest' || !prerelease);
  if (newest) return newest.tag_name;
  throw new K0swayError('download-failed', `${url} names no release.`);
}

/** A digest that a release publishes. Without one there is nothing to check a download against. */
export async function publishedDigest(
  { cache, signal }: Session,
  name: string,
  { url, token }: { url: string; token?: Sensitive },
  digestIn: (list: string) => string | undefined,
): Promise<string> {
  let cause = "The release's list of checksums does not name it.";
  try {
    const list = await cache.text(url, { token, serves: (kept) => digestIn(kept) !== undefined });
    const digest = digestIn(list);
    if (digest) return digest;
  } catch (error) {
    signal.throwIfAborted();
    cause = messageOf(error);
  }
  const message = `There is no digest to check ${name} against. ${cause}`;
  throw refusal('no-digest', message, 'State its `sha256` in the file.');
}

/** The digest of one asset of a k0s release. */
export function releaseDigest(
  session: Session,
  build: Build,
  asset: 'binary' | 'imageBundle',
): Promise<string> {
  const { mirror, downloadToken: token } = session.cluster.k0s;
  const urls = releaseUrls({ ...build, mirror });
  const name = decodeURIComponent(posix.basename(urls[asset]));
  return publishedDigest(session, name, { url: urls.checksums, token }, (list) =>
    parseChecksums(list).get(name),
  );
}

/** Where the host's k0s is downloaded from, and by whom. */
export function downloadOrigin(
  { cluster }: Session,
  { binary }: Host,
  build: Build,
): Extract<Origin, { url: string }> {
  const { mirror, downloadToken: token } = cluster.k0s;
  const url = binary.from === 'host' && binary.url ? expandUrlTokens(binary.url, build) : undefined;
  return {
    from: binary.from === 'cache' ? 'cache' : 'host',
    url: url ?? releaseUrls({ ...build, mirror }).binary,
    token,
  };
}
