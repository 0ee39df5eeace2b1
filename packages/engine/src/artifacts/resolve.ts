import { posix } from 'node:path';
import {
  type Cluster,
  type Digests,
  type Host,
  expandUrlTokens,
  type HostFile,
  type ImageBundle,
  releaseUrls,
} from '@k0sway/config';
import { reveal } from '@k0sway/secrets';
import { bundleDestination, bundlesOf, fileDestination, type Place } from '../declare/files.js';
import { sha256 } from '../digest.js';
import { refusal } from '../errors.js';
import type { ObservedHost } from '../observe/facts.js';
import { currentVersion, hasJoined } from '../observe/state.js';
import type { Session } from '../session.js';
import type { Artifact } from './artifact.js';
import { digestMismatch } from './cache.js';
import { resolvePrograms } from './programs.js';
import { type Build, downloadOrigin, localArtifact, releaseDigest } from './releases.js';

export interface WantedBinary {
  /** Absent until a local binary of no stated version has been run. */
  version?: string;
  sha256: string;
  /** Absent where the host's own binary is the one that is wanted. */
  artifact?: Artifact;
}

export interface WantedFile extends Omit<HostFile, 'source'> {
  artifact: Artifact;
}

/** The version and digests that the file states for a host. A pool's own hold for its workers. */
export function pinFor(
  { k0s, pools }: Cluster,
  { pool, role }: Host,
): { version?: string; sha256: Digests; ofPool: boolean } {
  const own = role === 'worker' ? pools[pool ?? ''] : undefined;
  return own?.version
    ? { version: own.version, sha256: own.sha256 ?? {}, ofPool: true }
    : { version: k0s.version, sha256: k0s.sha256, ofPool: false };
}

/** Pins the binary to a digest. It asks the network only for a version that the host does not have. */
export async function resolveBinary(
  session: Session,
  { host, facts }: ObservedHost,
  version: string | undefined,
): Promise<WantedBinary> {
  const k0s = pinFor(session.cluster, host);
  const { binary: found, record } = facts;
  const arch = facts.machine.arch ?? 'amd64';
  const stated = k0s.version === undefined ? !hasJoined(facts) : version === k0s.version;
  const pinned = stated ? k0s.sha256[arch] : undefined;

  if (host.binary.from === 'existing') {
    if (!found?.version)
      throw refusal('no-binary', 'has no k0s on its PATH.', 'Install it, or drop useExistingK0s.', host.name);
    if (pinned && pinned !== found.sha256)
      throw digestMismatch(facts.paths.binary, pinned, found.sha256, host.name);
    if (stated && k0s.version && found.version !== version) {
      throw refusal(
        'wrong-binary',
        `its own k0s is ${found.version}.`,
        `Put ${version} there first.`,
        host.name,
      );
    }
    return { version: found.version, sha256: found.sha256 };
  }

  const recorded = record?.binary?.version === version ? record?.binary?.sha256 : undefined;
  const asFound = found?.version === version ? found?.sha256 : undefined;
  if (host.binary.from === 'path' && (stated || !found || (recorded ?? asFound) !== found.sha256)) {
    const artifact = { ...(await localArtifact(session, host.binary.path, pinned)), public: true };
    return { version, sha256: artifact.sha256 ?? '', artifact };
  }
  if (version === undefined) return { version: currentVersion(facts), sha256: found?.sha256 ?? '' };

  const build = { version, arch };
  const digest = pinned ?? recorded ?? asFound ?? (await releaseDigest(session, build, 'binary'));
  // With the file in our cache, as after `cache pull`, the host needs no internet.
  const origin = {
    ...downloadOrigin(session, host, build),
    ...(session.cache.holds(digest) && { from: 'cache' as const }),
  };
  return {
    version,
    sha256: digest,
    artifact: { name: `k0s ${version}`, origin, sha256: digest, public: true },
  };
}

export async function resolveFiles(
  session: Session,
  { host, facts }: ObservedHost,
  version: string | undefined,
  withPrograms: boolean,
): Promise<WantedFile[]> {
  const place: Place = { version, arch: facts.machine.arch, dataDir: facts.paths.dataDir };
  const build = { version: version ?? '', arch: place.arch ?? 'amd64' };
  const files = host.files.map(async ({ source, ...file }): Promise<WantedFile> => {
    const destination = fileDestination({ source, ...file }, place);
    return {
      ...file,
      destination,
      artifact: await fileArtifact(session, source, posix.basename(destination), build),
    };
  });
  const bundles = bundlesOf(session.cluster, host).map(async (bundle, index): Promise<WantedFile> => {
    const artifact = await bundleArtifact(session, bundle, build);
    return {
      destination: bundleDestination(index, place),
      mode: 0o644,
      directoryMode: 0o755,
      restart: false,
      artifact,
    };
  });
  const programs = withPrograms ? resolvePrograms(session, host.node, build.version, build.arch) : [];
  return (await Promise.all([...files, ...bundles, programs])).flat();
}

async function fileArtifact(
  session: Session,
  source: HostFile['source'],
  name: string,
  build: Build,
): Promise<Artifact> {
  if (source.from === 'path') return localArtifact(session, source.path);
  if (source.from === 'data')
    return { name, origin: source, sha256: sha256(reveal(source.data)), public: false };
  return {
    name,
    origin: { from: 'host', url: expandUrlTokens(source.url, build) },
    sha256: source.sha256,
    public: false,
  };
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
