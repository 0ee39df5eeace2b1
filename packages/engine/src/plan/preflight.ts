import { isController, runsPods } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { servedPorts } from '../declare/firewall.js';
import { ETCD_PEER_PORT } from '../declare/k0s-config.js';
import { isFresh } from '../declare/target.js';
import type { Problem } from '../errors.js';

const MIB = 1 << 20;
const MAX_CLOCK_SKEW_MS = 30_000;
const CGROUP_CONTROLLERS = {
  1: ['cpu', 'cpuacct', 'cpuset', 'memory', 'devices', 'freezer', 'pids'],
  2: ['cpu', 'cpuset', 'memory', 'pids'],
};

/** What stands in the way of installing on the hosts that are new. */
export function preflightProblems({ targets }: Declaration, checked = targets.filter(isFresh)): Problem[] {
  const clocks = targets.map(({ facts }) => facts.machine.clockOffsetMs).sort((a, b) => a - b);
  const clock = clocks[Math.floor(clocks.length / 2)] ?? 0;
  const present = targets.filter(({ intent }) => intent !== 'remove');
  return [
    ...checked.flatMap((target) => [
      ...machineProblems(target, clock),
      ...resourceProblems(target),
      ...portProblems(target),
    ]),
    ...duplicates(
      present,
      checked,
      'host name',
      ({ nodeName }) => nodeName,
      'Rename one, or give it a `hostname` in the file.',
    ),
    ...duplicates(
      present,
      checked,
      'etcd name',
      etcdName,
      "etcd goes by the system's host name: rename one.",
    ),
    ...duplicates(
      present,
      checked,
      'machine id',
      ({ facts }) => facts.machine.machineId,
      'Remove /etc/machine-id from the clone, and run systemd-machine-id-setup.',
    ),
    ...duplicates(
      present,
      checked,
      'private address',
      ({ privateAddresses }) => privateAddresses[0],
      'Give each its own `privateAddress`.',
    ),
  ];
}

function etcdName({ host, facts, nodeName }: Target): string | undefined {
  return isController(host.role) && facts.machine.hostname !== nodeName ? facts.machine.hostname : undefined;
}

function machineProblems({ host, facts: { machine }, privateAddresses }: Target, clock: number): Problem[] {
  const skew = machine.clockOffsetMs - clock;
  const { version, controllers } = machine.cgroups;
  const missing = runsPods(host.role)
    ? CGROUP_CONTROLLERS[version].filter((name) => !controllers.includes(name))
    : [];
  const unaddressed =
    privateAddresses.length === 0 && (host.privateInterface !== undefined || machine.addresses.length > 0);
  return found(host.name, [
    !machine.arch && [
      'architecture',
      `k0s has no build for ${machine.hardware}.`,
      'Use an amd64, arm64 or arm host.',
    ],
    !machine.init && ['init', 'runs neither systemd nor OpenRC.', 'k0s needs one of them.'],
    Math.abs(skew) > MAX_CLOCK_SKEW_MS && [
      'clock',
      `its clock is ${Math.round(skew / 1000)} s off the others'.`,
      'Turn on time synchronisation.',
    ],
    missing.length > 0 && [
      'cgroups',
      `lacks the cgroup controllers ${missing.join(', ')}.`,
      'Enable them on the kernel command line.',
    ],
    unaddressed && [
      'address',
      host.privateInterface
        ? `has no address of its own on ${host.privateInterface}.`
        : 'has no address that is its alone.',
      'State its `privateAddress` or `privateInterface`.',
    ],
  ]);
}

/** Below k0s's stated minimums by what a kernel keeps for itself, so that a machine sold as 1 GB passes. */
function resourceProblems({ host, facts: { machine }, install }: Target): Problem[] {
  const { memoryBytes = Infinity, freeDiskBytes = Infinity } = machine;
  const memory = (isController(host.role) ? 850 : 400) * MIB;
  const disk = ((isController(host.role) ? 500 : 0) + (runsPods(host.role) ? 1200 : 0)) * MIB;
  const mebibytes = (bytes: number): string => `${Math.floor(bytes / MIB)} MiB`;
  return found(host.name, [
    memoryBytes < memory && [
      'memory',
      `has ${mebibytes(memoryBytes)} of memory.`,
      `A ${host.role} needs ${mebibytes(memory)}.`,
    ],
    freeDiskBytes < disk && [
      'disk',
      `has ${mebibytes(freeDiskBytes)} free for ${install.paths.dataDir}.`,
      `Free ${mebibytes(disk)}, or choose another \`dataDir\`.`,
    ],
  ]);
}

function portProblems(target: Target): Problem[] {
  const served = servedPorts(target);
  const needed = served.includes(ETCD_PEER_PORT) ? [...served, 2379] : served;
  const taken = needed.filter((port) => target.facts.machine.listeningPorts.includes(port));
  return found(target.host.name, [
    taken.length > 0 && [
      'port-in-use',
      `something already listens on port ${taken.join(', ')}.`,
      'Stop it; `ss -ltnp` names it.',
    ],
  ]);
}

function duplicates(
  targets: readonly Target[],
  checked: readonly Target[],
  what: string,
  valueOf: (target: Target) => string | undefined,
  cure: string,
): Problem[] {
  const first = new Map<string, Target>();
  const concerned = new Set(checked);
  return targets.flatMap((target) => {
    const value = valueOf(target);
    const other = value === undefined ? undefined : first.get(value);
    if (value !== undefined && !other) first.set(value, target);
    if (!other || !(concerned.has(target) || concerned.has(other))) return [];
    return found(target.host.name, [
      [`duplicate-${what.replace(' ', '-')}`, `has the same ${what} as ${other.host.name}: ${value}.`, cure],
    ]);
  });
}

function found(host: string, checks: readonly (readonly [string, string, string] | false)[]): Problem[] {
  return checks
    .filter((check) => check !== false)
    .map(([code, message, cure]) => ({ code, host, message, cure }));
}
