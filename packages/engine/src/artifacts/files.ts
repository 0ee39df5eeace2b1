import { posix } from 'node:path';
import { expandUrlTokens, type Host, type HostFile, type ImageBundle, releaseUrls } from '@k0sway/config';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { refusal } from '../errors.js';
import type { Session } from '../session.js';
import { type Artifact, dataArtifact, digestMismatch, ownFile, type WantedFile } from './artifact.js';
import {
  type Build,
  buildAt,
  bundleDestination,
  bundlesOf,
  fileDestination,
  type Place,
} from './destinations.js';
import { releaseDigest } from './releases.js';

/** The host's `files` and image bundles, each with its destination and digest. */
export function resolveFiles(session: Session, host: Host, place: Place): Promise<WantedFile[]> {
  const build = buildAt(place);
  const files = host.files.map(async (file): Promise<WantedFile> => {
    const { source, ...settings } = file;
    const destination = fileDestination(file, place);
    const artifact = await fileArtifact(session, source, posix.basename(destination), build);
    return { ...settings, destination, artifact };
  });
  const bundles = bundlesOf(session.cluster, host).map(async (bundle, index) =>
    ownFile(bundleDestination(index, place), 0o644, await bundleArtifact(session, bundle, build)),
  );
  return Promise.all([...files, ...bundles]);
}

async function fileArtifact(
  session: Session,
  source: HostFile['source'],
  name: string,
  build: Build,
): Promise<Artifact> {
  if (source.from === 'path') return localArtifact(session, source.path);
  if (source.from === 'data') return dataArtifact(name, source.data);
  const url = expandUrlTokens(source.url, build);
  return { name, origin: { from: 'host', url }, sha256: source.sha256, public: false };
}

export async function bundleArtifact(session: Session, bundle: ImageBundle, build: Build): Promise<Artifact> {
  const { mirror, downloadToken } = session.cluster.k0s;
  const pinned = bundle.sha256[build.arch];
  if (bundle.from === 'path') return localArtifact(session, bundle.path, pinned);
  if (bundle.from === 'release') {
    const origin = {
      from: 'cache',
      url: releaseUrls({ ...build, mirror }).imageBundle,
      token: downloadToken,
    } as const;
    const digest = pinned ?? (await releaseDigest(session, build, 'imageBundle'));
    return { name: `images of k0s ${build.version}`, origin, sha256: digest, public: true };
  }
  const url = expandUrlTokens(bundle.url, build);
  const name = posix.basename(new URL(url).pathname);
  if (!pinned)
    throw refusal(
      'no-digest',
      `There is no ${build.arch} digest to check ${name} against.`,
      'State its `sha256`.',
    );
  return { name, origin: { from: 'cache', url }, sha256: pinned, public: false };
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
