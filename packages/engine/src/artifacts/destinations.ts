import { posix } from 'node:path';
import {
  type Architecture,
  type Cluster,
  expandUrlTokens,
  type Host,
  type HostFile,
  type ImageBundle,
  runsPods,
} from '@k0sway/config';
import { nodePaths } from './node-paths.js';

/** What a file's destination can depend on. */
export interface Place {
  version?: string;
  arch?: Architecture;
  dataDir: string;
}

/** What fills the tokens of a URL. */
export interface Build {
  version: string;
  arch: Architecture;
}

export function buildAt({ version = '', arch = 'amd64' }: Place): Build {
  return { version, arch };
}

export function bundlesOf(cluster: Cluster, host: Host): readonly ImageBundle[] {
  return runsPods(host.role) ? cluster.k0s.imageBundles : [];
}

/** The name holds no version, so that a new bundle takes the place of the old. */
export function bundleDestination(index: number, { dataDir }: Place): string {
  return `${dataDir}/images/k0sway-${index + 1}.tar`;
}

export function fileDestination({ source, destination }: HostFile, place: Place): string {
  return source.from === 'url' ? expandUrlTokens(destination, buildAt(place)) : destination;
}

/** Every path at which the host is to have a file. */
export function fileDestinations(cluster: Cluster, host: Host, place: Place): string[] {
  return [
    ...host.files.map((file) => fileDestination(file, place)),
    ...nodePaths(cluster, host),
    ...bundlesOf(cluster, host).map((_, index) => bundleDestination(index, place)),
  ];
}

export function isImageBundle(destination: string, dataDir: string): boolean {
  return posix.dirname(destination) === `${dataDir}/images`;
}

/** Whether k0s hands the file to containerd as part of its configuration. */
export function isDropIn(destination: string): boolean {
  return posix.dirname(destination) === '/etc/k0s/containerd.d' && destination.endsWith('.toml');
}

/**
 * Beside its destination, so that a rename puts it in place. But k0s imports whatever is among its images, and
 * restarts containerd for whatever appears among its drop-ins.
 */
export function stagedPath(destination: string, sha256: string | undefined, dataDir: string): string {
  const tag = (sha256 ?? '').padEnd(12, '0').slice(0, 12);
  const name = `${posix.basename(destination)}.k0sway-${tag}`;
  if (isDropIn(destination)) return `/etc/k0s/.containerd.d-${name}`;
  return posix.join(isImageBundle(destination, dataDir) ? dataDir : posix.dirname(destination), `.${name}`);
}
