import { runsPods, type ValueMap } from '@k0sway/config';
import type { Target } from '../../declare/declaration.js';
import { minorOf } from '../versions.js';
import type { HostProblems } from './on-host.js';

// What a later k0s refuses to start with.

const FIRST_WITHOUT_CGROUP_V1 = 35;
const FIRST_WITH_CONTAINERD_2 = 36;

/** Of a member that etcd 3.6 is to join or replace. */
export function* etcdHazards({ facts: { datastore, etcdVersion = '' } }: Target): HostProblems {
  const patch = Number(/^3\.5\.(\d+)/.exec(etcdVersion)?.[1]);
  if (datastore === 'etcd' && patch < 26) {
    yield {
      code: 'etcd-too-old',
      message: `has etcd ${etcdVersion}, and etcd 3.6 needs 3.5.26 first.`,
      cure: 'Upgrade to v1.33.8+k0s.1 or a later 1.33 first.',
    };
  }
}

export function* kubeletHazards(target: Target, config: ValueMap | undefined): HostProblems {
  const { host, facts, binary } = target;
  if (!runsPods(host.role)) return;
  const minor = minorOf(binary.version) ?? 0;
  const onCgroupV1 = facts.machine.cgroups.version === 1;
  if (minor >= FIRST_WITHOUT_CGROUP_V1 && onCgroupV1 && !toleratesCgroupV1(target, config)) {
    yield {
      code: 'cgroup-v1',
      message: `uses cgroup v1, which the kubelet of ${binary.version} refuses.`,
      cure: 'Boot it with cgroup v2, or set failCgroupV1: false in its worker profile.',
    };
  }
  const dropIns = facts.oldContainerdDropIns.filter((path) => !replaces(target, path));
  if (minor >= FIRST_WITH_CONTAINERD_2 && dropIns.length > 0) {
    yield {
      code: 'containerd-drop-in',
      message: `${binary.version} refuses the version 2 format of ${dropIns.join(', ')}.`,
      cure: "Rewrite it in containerd's version 3 format.",
    };
  }
}

function toleratesCgroupV1({ install }: Target, config: ValueMap | undefined): boolean {
  return /fail-cgroupv1=false|"failCgroupV1":false/.test(JSON.stringify([install.flags, config]));
}

function replaces({ files, facts }: Target, path: string): boolean {
  return files.some(
    ({ destination, artifact }) => destination === path && artifact.sha256 !== facts.files[path]?.sha256,
  );
}
