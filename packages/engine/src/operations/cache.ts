import type { Architecture, Cluster } from '@k0sway/config';
import type { Artifact } from '../artifacts/artifact.js';
import { Cache } from '../artifacts/cache.js';
import { bundleArtifact } from '../artifacts/files.js';
import { channelVersion, downloadOrigin, k0sctlVersion, releaseDigest } from '../artifacts/releases.js';
import { type EngineOptions, withSession } from '../session.js';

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
    const downloader = hosts.find(({ binary }) => binary.from === 'cache' || binary.from === 'host');

    const pulled: CachedFile[] = [];
    for (const arch of architectures) {
      const build = { version, arch };
      const artifacts: Artifact[] = await Promise.all(
        k0s.imageBundles.map((bundle) => bundleArtifact(session, bundle, build)),
      );
      if (downloader) {
        const sha256 = k0s.sha256[arch] ?? (await releaseDigest(session, build, 'binary'));
        artifacts.unshift({
          name: `k0s ${version}`,
          origin: downloadOrigin(session, downloader, build),
          sha256,
          public: true,
        });
      }
      for (const { name, origin, sha256 = '' } of artifacts) {
        if ('url' in origin)
          pulled.push({
            name,
            arch,
            sha256,
            path: await session.cache.fetch(name, origin.url, sha256, origin.token),
          });
      }
    }
    return pulled;
  });
}
