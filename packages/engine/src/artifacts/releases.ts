import { posix } from 'node:path';
import {
  type Architecture,
  channelUrl,
  expandUrlTokens,
  type Host,
  parseChecksums,
  parseVersion,
  releaseUrls,
} from '@k0sway/config';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { refusal } from '../errors.js';
import type { Session } from '../session.js';
import type { Artifact, Origin } from './artifact.js';
import { digestMismatch } from './cache.js';

export interface Build {
  version: string;
  arch: Architecture;
}

export async function channelVersion(cache: Session['cache'], channel: 'stable' | 'latest'): Promise<string> {
  const url = channelUrl(channel);
  const version = parseVersion((await cache.text(url, { serves: () => false })).trim());
  if (version) return version.text;
  throw new K0swayError('download-failed', `${url} names no k0s version.`, { hint: 'Set spec.k0s.version.' });
}

/** An asset's digest from its release's own list. Without one there is nothing to check a download against. */
export async function releaseDigest(
  session: Session,
  build: Build,
  asset: 'binary' | 'imageBundle',
): Promise<string> {
  const { mirror, downloadToken: token } = session.cluster.k0s;
  const urls = releaseUrls({ ...build, mirror });
  const name = decodeURIComponent(posix.basename(urls[asset]));
  let cause = "The release's list of checksums does not name it.";
  try {
    const digestIn = (list: string): string | undefined => parseChecksums(list).get(name);
    const digest = digestIn(
      await session.cache.text(urls.checksums, { token, serves: (list) => digestIn(list) !== undefined }),
    );
    if (digest) return digest;
  } catch (error) {
    session.signal.throwIfAborted();
    cause = messageOf(error);
  }
  throw refusal(
    'no-digest',
    `There is no digest to check ${name} against. ${cause}`,
    'State its `sha256` in the file.',
  );
}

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

/** A local file's digest is its own, and must be the pinned one where there is one. */
export async function localArtifact(session: Session, path: string, pinned?: string): Promise<Artifact> {
  const sha256 = await session.cache.digestOf(path).catch((error: unknown) => {
    throw new K0swayError('unreadable-file', `Could not read ${path}: ${messageOf(error)}`, {
      kind: 'usage',
    });
  });
  if (pinned && pinned !== sha256) throw digestMismatch(path, pinned, sha256);
  return { name: posix.basename(path), origin: { from: 'path', path }, sha256, public: false };
}
