import { posix } from 'node:path';
import { type Architecture, expandUrlTokens, type NodePreparation, type Program } from '@k0sway/config';
import { messageOf } from '@k0sway/secrets';
import { CNI_PLUGINS, cniPluginPath, NODE_PATHS } from '../declare/node-paths.js';
import { refusal } from '../errors.js';
import type { Session } from '../session.js';
import { localArtifact } from './releases.js';
import type { WantedFile } from './resolve.js';

interface Release {
  /** Each has its digest beside it, under the same name and `.sha256`. */
  url: string;
  version: (kubernetes: string) => string;
  archive: boolean;
}

const DIGEST = /^[\da-f]{64}/;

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
export async function resolvePrograms(
  session: Session,
  node: NodePreparation | undefined,
  k0sVersion: string,
  arch: Architecture,
): Promise<WantedFile[]> {
  const wanted = [
    [node?.crictl, RELEASES.crictl, [NODE_PATHS.crictl]],
    [node?.simpleCni?.plugins, RELEASES.cni, CNI_PLUGINS.map(cniPluginPath)],
    [node?.proxy?.program, RELEASES.proxy, [NODE_PATHS.proxy]],
  ] as const;
  const files: WantedFile[] = [];
  for (const [program, release, destinations] of wanted) {
    if (!program) continue;
    const source = await obtain(session, program, release, k0sVersion.replace(/[+-].*/, ''), arch);
    for (const destination of destinations) {
      const path = release.archive ? await session.cache.unpack(source, posix.basename(destination)) : source;
      const artifact = {
        ...(await localArtifact(session, path)),
        name: posix.basename(destination),
        public: true,
      };
      files.push({ destination, mode: 0o755, directoryMode: 0o755, restart: false, artifact });
    }
  }
  return files;
}

async function obtain(
  session: Session,
  program: Program,
  release: Release,
  kubernetes: string,
  arch: Architecture,
): Promise<string> {
  const { path, sha256 } = program;
  if (path) return localArtifact(session, path, sha256[arch]).then(() => path);
  const version = program.version?.replace(/^v?/, 'v') ?? release.version(kubernetes);
  const url = expandUrlTokens(program.url ?? release.url, { version, arch });
  const name = posix.basename(new URL(url).pathname);
  const listed = (): Promise<string | undefined> =>
    session.cache
      .text(`${url}.sha256`, { serves: (text) => DIGEST.test(text) })
      .then((text) => DIGEST.exec(text)?.[0]);
  let cause = '';
  const digest = sha256[arch] ?? (await listed().catch((error: unknown) => void (cause = messageOf(error))));
  if (!digest)
    throw refusal(
      'no-digest',
      `There is no digest to check ${name} against. ${cause}`,
      'State its `sha256` in the file.',
    );
  return session.cache.fetch(name, url, digest);
}
