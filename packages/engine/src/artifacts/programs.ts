import { posix } from 'node:path';
import { expandUrlTokens, type Host, type Program } from '@k0sway/config';
import type { Session } from '../session.js';
import { ownFile, type WantedFile } from './artifact.js';
import type { Build } from './destinations.js';
import { localArtifact } from './files.js';
import { CNI_PLUGINS, cniPluginPath, NODE_PATHS } from './node-paths.js';
import { publishedDigest } from './releases.js';

interface Release {
  /** Each has its digest beside it, under the same name and `.sha256`. */
  url: string;
  version: (kubernetes: string) => string;
  archive: boolean;
}

const RELEASES = {
  crictl: {
    url: 'https://github.com/kubernetes-sigs/cri-tools/releases/download/%v/crictl-%v-linux-%p.tar.gz',
    version: (kubernetes) => kubernetes.replace(/\d+$/, '0'),
    archive: true,
  },
  cni: {
    url: 'https://github.com/containernetworking/plugins/releases/download/%v/cni-plugins-linux-%p-%v.tgz',
    version: () => 'v1.6.2',
    archive: true,
  },
  proxy: {
    url: 'https://dl.k8s.io/release/%v/bin/linux/%p/kube-proxy',
    version: (kubernetes) => kubernetes,
    archive: false,
  },
} satisfies Record<string, Release>;

/** The programs of a `node` block. They are verified and unpacked here, and reach the host as ordinary files. */
export async function resolvePrograms(session: Session, { node }: Host, k0s: Build): Promise<WantedFile[]> {
  const wanted = [
    [node?.crictl, RELEASES.crictl, [NODE_PATHS.crictl]],
    [node?.simpleCni?.plugins, RELEASES.cni, CNI_PLUGINS.map(cniPluginPath)],
    [node?.proxy?.program, RELEASES.proxy, [NODE_PATHS.proxy]],
  ] as const;
  const files: WantedFile[] = [];
  for (const [program, release, destinations] of wanted) {
    if (!program) continue;
    const source = await obtain(session, program, release, k0s);
    for (const destination of destinations) {
      const name = posix.basename(destination);
      const path = release.archive ? await session.cache.unpack(source, name) : source;
      const artifact = await localArtifact(session, path);
      files.push(ownFile(destination, 0o755, { ...artifact, name, public: true }));
    }
  }
  return files;
}

/** Resolves to the path of the program, or of its archive, once that is verified. */
async function obtain(session: Session, program: Program, release: Release, k0s: Build): Promise<string> {
  const { arch } = k0s;
  const pinned = program.sha256[arch];
  if (program.path) {
    await localArtifact(session, program.path, pinned);
    return program.path;
  }
  const kubernetes = k0s.version.replace(/[+-].*/, '');
  const version = program.version?.replace(/^v?/, 'v') ?? release.version(kubernetes);
  const url = expandUrlTokens(program.url ?? release.url, { version, arch });
  const name = posix.basename(new URL(url).pathname);
  const digest = pinned ?? (await publishedDigest(session, name, { url: `${url}.sha256` }, leadingDigest));
  return session.cache.fetch(name, url, digest);
}

function leadingDigest(text: string): string | undefined {
  return /^[\da-f]{64}/.exec(text)?.[0];
}
