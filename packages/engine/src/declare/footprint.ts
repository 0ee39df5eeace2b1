import { flagValue, type Role } from '@k0sway/config';
import type { DirectoryFacts, HostFacts } from '../observe/facts.js';
import { installedRole, recordedFiles, sqlitePath } from '../observe/state.js';
import type { Target } from './declaration.js';

const DEFAULT_DIRECTORIES = ['/var/lib/k0s', '/var/lib/kubelet'];
/** What people place, or mount, before k0s is installed. */
const PREPARED = /^(containerd|etcd|images|kubelet|manifests|pki|lost\+found|\..*k0sway-.*)$/;
const OF_K0S =
  /^(bin|db|helmhome|run|(admin|konnectivity|kubelet|kubelet-bootstrap)\.conf|(k0s|kubelet-config|worker-profile)\.yaml|\w+\.k0sway-old|\..*\.tmp)$/;
const OF_KUBELET =
  /^(checkpoints|config\.json|device-plugins|image_manager|pki|plugins|plugins_registry|pod-resources|pods|seccomp|\w+_state|lost\+found|\.\d+)$/;

/** What k0s is on a host, whatever the file says of it now, and so what a reset takes away. */
export interface Footprint {
  role: Role;
  service: 'k0scontroller' | 'k0sworker';
  paths: HostFacts['paths'] & { kubeletRootDir: string };
  sqlite?: string;
  /** The digest of the binary, if that is ours to remove. */
  binary?: string;
  files: string[];
}

export function footprintOf(target: Target): Footprint {
  const { host, facts, intent } = target;
  const { unit, record, binary } = facts;
  const role = installedRole(facts) ?? host.role;
  const standing = unit || !record ? facts.paths : record.paths;
  const kubeletRootDir =
    (unit ? flagValue(unit.flags, 'kubelet-root-dir') : record?.paths.kubeletRootDir) ??
    `${standing.dataDir}/kubelet`;
  const owned = record?.binary
    ? record.binary.owned && record.binary.sha256
    : host.binary.from !== 'existing' && binary?.sha256;
  const stillNeeded =
    intent === 'rebuild' &&
    binary?.sha256 === target.binary.sha256 &&
    standing.binary === target.install.paths.binary;
  return {
    role,
    service: unit?.service ?? (role === 'worker' ? 'k0sworker' : 'k0scontroller'),
    paths: { ...standing, kubeletRootDir },
    sqlite: sqlitePath(facts),
    binary: (!stillNeeded && owned) || undefined,
    files: [...(role === 'worker' ? [] : [standing.config]), standing.token, ...(record?.created ?? [])],
  };
}

/** Each path that a reset deletes. */
export function pathsLost(target: Target): string[] {
  const { paths, sqlite, binary, files } = footprintOf(target);
  const { directories, originals } = target.facts;
  const inside = (path: string): boolean => path.startsWith(`${paths.dataDir}/`);
  const others = [directories.kubelet?.realPath, sqlite, ...files, binary && paths.binary];
  return [
    directories.data?.realPath ?? paths.dataDir,
    ...foreignEntries(target).flatMap(({ directory, entries }) =>
      entries.map((entry) => `${directory}/${entry}`),
    ),
    ...others.flatMap((path) => (path && !inside(path) && !originals.includes(path) ? path : [])),
  ];
}

interface ForeignEntries {
  directory: string;
  entries: string[];
  /** Kubernetes's add-ons keep things in the default directories, and those go with the node. */
  isDefault: boolean;
}

/** What k0s's directories hold that neither k0s, the kubelet nor the cluster file put there. */
export function foreignEntries({ facts, files, state, install }: Target): ForeignEntries[] {
  const ours = [
    ...Object.values(install.paths).filter((path) => typeof path === 'string'),
    ...Object.values(facts.paths),
    ...files.map(({ destination }) => destination),
    ...recordedFiles(facts),
    sqlitePath(facts) ?? '',
  ];
  const isPlaced = (directory: string, entry: string): boolean =>
    ours.some((path) =>
      `${path}/`.startsWith(`${directory}/${entry.replace(/-(wal|shm)$|\.k0sway-.*/, '')}/`),
    );
  const among = (
    found: DirectoryFacts | undefined,
    stated: string,
    known: readonly RegExp[],
  ): ForeignEntries[] => {
    if (!found) return [];
    const entries = found.entries.filter(
      (entry) => !known.some((names) => names.test(entry)) && !isPlaced(stated, entry),
    );
    const directory = found.realPath;
    return entries.length > 0
      ? [{ directory, entries, isDefault: DEFAULT_DIRECTORIES.includes(directory) }]
      : [];
  };
  const { data, kubelet } = facts.directories;
  return [
    ...among(data, facts.paths.dataDir, state === 'bare' ? [PREPARED] : [PREPARED, OF_K0S]),
    ...among(kubelet, kubelet?.realPath ?? '', [OF_KUBELET]),
  ];
}
