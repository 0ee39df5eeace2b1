import { existsSync } from 'node:fs';

const FIRST_MINOR_TO_REFUSE = 35;
const SKIP_CHECKS = '--ignore-pre-flight-checks';
const KUBELET_ARGUMENTS = /^(--kubelet-extra-args[= ]["']?)/;
const KUBELET_FLAG = '--fail-cgroupv1=false';

/** The parts of a cluster file's `spec` that `allowCgroupV1` reads. */
export interface ClusterSpec {
  hosts: { role?: string; installFlags?: string[] }[];
  k0s?: {
    version?: string;
    config?: { spec?: { workerProfiles?: { name: string; values?: object }[]; [field: string]: unknown } };
  };
}

/** Containers have the control groups of the machine. */
function machineHasCgroupV1(): boolean {
  return existsSync('/sys/fs/cgroup/memory/cgroup.procs');
}

/** Returns `spec` with what k0s 1.35 and later need to run pods on cgroup v1, where the hosts have that. */
export function allowCgroupV1<T extends ClusterSpec>(
  spec: T,
  hasCgroupV1: boolean = machineHasCgroupV1(),
): T {
  const minor = Number(spec.k0s?.version?.split('.')[1] ?? Infinity);
  if (!hasCgroupV1 || minor < FIRST_MINOR_TO_REFUSE) return spec;

  const allowed = structuredClone(spec);
  const config = allowed.k0s?.config?.spec;
  if (config) {
    const profiles = (config.workerProfiles ??= []);
    if (!profiles.some(({ name }) => name === 'default')) profiles.push({ name: 'default' });
    for (const profile of profiles) profile.values = { failCgroupV1: false, ...profile.values };
  }
  for (const host of allowed.hosts.filter(({ role }) => role !== 'controller')) {
    const flags = [...(host.installFlags ?? []).filter((flag) => flag !== SKIP_CHECKS), SKIP_CHECKS];
    // A file with no configuration has no profile to say it in.
    host.installFlags = config ? flags : withKubeletFlag(flags);
  }
  return allowed;
}

function withKubeletFlag(flags: string[]): string[] {
  if (flags.some((flag) => flag.includes(KUBELET_FLAG))) return flags;
  return flags.some((flag) => KUBELET_ARGUMENTS.test(flag))
    ? flags.map((flag) => flag.replace(KUBELET_ARGUMENTS, `$1${KUBELET_FLAG} `))
    : [...flags, `--kubelet-extra-args=${KUBELET_FLAG}`];
}
