import type { Architecture, Cluster, Host } from '@k0sway/config';
import { fingerprint } from '@k0sway/drift';
import type { Artifact } from '../artifacts/artifact.js';
import { Cache } from '../artifacts/cache.js';
import { type Build, bundlesOf } from '../artifacts/destinations.js';
import { bundleArtifact } from '../artifacts/files.js';
import { pinFor } from '../artifacts/pin.js';
import { resolvePrograms } from '../artifacts/programs.js';
import { channelVersion, downloadOrigin, k0sctlVersion, releaseDigest } from '../artifacts/releases.js';
import { managesK0s } from '../declare/intent.js';
import { type EngineOptions, type Session, withSession } from '../session.js';

export interface PullOptions extends EngineOptions {
  /** Defaults to those that the file has digests for, where it tells them apart; else to amd64. */
  architectures?: readonly Architecture[];
}

export interface CachedFile {
  name: string;
  arch: Architecture;
  sha256: string;
  path: string;
}

/** The newest k0s release of a channel. `latest` includes prereleases. */
export function newestK0s(
  channel: 'stable' | 'latest',
  { env = process.env, signal = new AbortController().signal }: EngineOptions = {},
): Promise<string> {
  return channelVersion(new Cache({ env, signal, emit: () => undefined }), channel);
}

/** The newest release of k0sctl, for scripts that asked k0sctl itself. `latest` includes prereleases. */
export function newestK0sctl(
  channel: 'stable' | 'latest',
  { env = process.env, signal = new AbortController().signal }: EngineOptions = {},
): Promise<string> {
  return k0sctlVersion(new Cache({ env, signal, emit: () => undefined }), channel);
}

/** Read-only, and contacts no host. Fetches all that the file needs, after which `apply` needs no internet. */
export function pullCache(cluster: Cluster, options: PullOptions = {}): Promise<CachedFile[]> {
  return withSession(cluster, options, async (session) => {
    const { k0s, hosts } = cluster;
    const version = k0s.version ?? (await channelVersion(session.cache, k0s.versionChannel));
    const pinned = Object.keys(k0s.sha256) as Architecture[];
    const distinct = new Set(Object.values(k0s.sha256)).size === pinned.length;
    const architectures =
      options.architectures ?? (pinned.length > 0 && distinct ? pinned : ['amd64' as const]);
    const pulled = new Map<string, CachedFile>();
    for (const arch of architectures) {
      // Hosts that need the same are asked for once.
      const needs = ({ role, pool, binary, node }: Host): string =>
        fingerprint([role, pool, binary, node?.crictl, node?.simpleCni?.plugins, node?.proxy?.program]);
      for (const host of new Map(hosts.map((other) => [needs(other), other])).values()) {
        const build = { version: pinFor(cluster, host).version ?? version, arch };
        for (const file of await pullFor(session, host, build)) pulled.set(`${arch} ${file.path}`, file);
      }
    }
    return [...pulled.values()];
  });
}

async function pullFor(session: Session, host: Host, build: Build): Promise<CachedFile[]> {
  const { cluster, cache } = session;
  const { version, arch } = build;
  const artifacts: Artifact[] = [];
  if (managesK0s(host) && (host.binary.from === 'cache' || host.binary.from === 'host')) {
    const sha256 = pinFor(cluster, host).sha256[arch] ?? (await releaseDigest(session, build, 'binary'));
    artifacts.push({
      name: `k0s ${version}`,
      origin: downloadOrigin(session, host, build),
      sha256,
      public: true,
    });
  }
  for (const bundle of bundlesOf(cluster, host)) artifacts.push(await bundleArtifact(session, bundle, build));

  const files: CachedFile[] = [];
  for (const { name, origin, sha256 = '' } of artifacts) {
    if ('url' in origin)
      files.push({ name, arch, sha256, path: await cache.fetch(name, origin.url, sha256, origin.token) });
  }
  // A node's programs are in the cache once they are resolved.
  for (const {
    artifact: { name, origin, sha256 = '' },
  } of await resolvePrograms(session, host, build)) {
    if (origin.from === 'path') files.push({ name, arch, sha256, path: origin.path });
  }
  return files;
}
