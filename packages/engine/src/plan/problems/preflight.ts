import { isController, runsPods } from '@k0sway/config';
import type { Declaration, Target } from '../../declare/declaration.js';
import { servedPorts } from '../../declare/firewall.js';
import { ETCD_PEER_PORT } from '../../declare/k0s-config.js';
import { isFresh } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';
import { awaitsCgroups } from './cgroups.js';
import { duplicateProblems } from './duplicates.js';
import { type HostProblems, onHost } from './on-host.js';

const MIB = 1 << 20;
const MAX_CLOCK_SKEW_MS = 30_000;
const ETCD_CLIENT_PORT = 2379;
const CGROUP_CONTROLLERS = {
  1: ['cpu', 'cpuacct', 'cpuset', 'memory', 'devices', 'freezer', 'pids'],
  2: ['cpu', 'cpuset', 'memory', 'pids'],
};

/** What stands in the way of installing on the hosts that are new. */
export function preflightProblems({ targets }: Declaration): Problem[] {
  const clocks = targets.map(({ facts }) => facts.machine.clockOffsetMs).sort((a, b) => a - b);
  const medianClock = clocks[Math.floor(clocks.length / 2)] ?? 0;
  const ofMachines = targets
    .filter(isFresh)
    .flatMap((target) =>
      onHost(target, machineProblems(target, medianClock), resourceProblems(target), portsInUse(target)),
    );
  return [...ofMachines, ...duplicateProblems(targets)];
}

function* machineProblems(
  { host, facts: { machine }, privateAddresses }: Target,
  clock: number,
): HostProblems {
  if (!machine.arch) {
    const message = `k0s has no build for ${machine.hardware}.`;
    yield { code: 'architecture', message, cure: 'Use an amd64, arm64 or arm host.' };
  }
  if (!machine.init) {
    yield { code: 'init', message: 'runs neither systemd nor OpenRC.', cure: 'k0s needs one of them.' };
  }
  const skew = machine.clockOffsetMs - clock;
  if (Math.abs(skew) > MAX_CLOCK_SKEW_MS) {
    const message = `its clock is ${Math.round(skew / 1000)} s off the others'.`;
    yield { code: 'clock', message, cure: 'Turn on time synchronisation.' };
  }
  const { version, controllers } = machine.cgroups;
  const missing = CGROUP_CONTROLLERS[version].filter((name) => !controllers.includes(name));
  if (missing.length > 0 && runsPods(host.role) && !awaitsCgroups(machine)) {
    const message = `lacks the cgroup controllers ${missing.join(', ')}.`;
    yield { code: 'cgroups', message, cure: 'Enable them on the kernel command line.' };
  }
  if (
    privateAddresses.length === 0 &&
    (host.privateInterface !== undefined || machine.addresses.length > 0)
  ) {
    const message = host.privateInterface
      ? `has no address of its own on ${host.privateInterface}.`
      : 'has no address that is its alone.';
    yield { code: 'address', message, cure: 'State its `privateAddress` or `privateInterface`.' };
  }
}

/** Below k0s's stated minimums by what a kernel keeps for itself, so that a machine sold as 1 GB passes. */
function* resourceProblems({ host: { role }, facts, install }: Target): HostProblems {
  const { memoryBytes = Infinity, freeDiskBytes = Infinity } = facts.machine;
  const memory = (isController(role) ? 850 : 400) * MIB;
  const disk = ((isController(role) ? 500 : 0) + (runsPods(role) ? 1200 : 0)) * MIB;
  if (memoryBytes < memory) {
    const message = `has ${mebibytes(memoryBytes)} of memory.`;
    yield { code: 'memory', message, cure: `A ${role} needs ${mebibytes(memory)}.` };
  }
  if (freeDiskBytes < disk) {
    const message = `has ${mebibytes(freeDiskBytes)} free for ${install.paths.dataDir}.`;
    yield { code: 'disk', message, cure: `Free ${mebibytes(disk)}, or choose another \`dataDir\`.` };
  }
}

function mebibytes(bytes: number): string {
  return `${Math.floor(bytes / MIB)} MiB`;
}

function* portsInUse(target: Target): HostProblems {
  const served = servedPorts(target);
  const needed = served.includes(ETCD_PEER_PORT) ? [...served, ETCD_CLIENT_PORT] : served;
  const taken = needed.filter((port) => target.facts.machine.listeningPorts.includes(port));
  if (taken.length === 0) return;
  const message = `something already listens on port ${taken.join(', ')}.`;
  yield { code: 'port-in-use', message, cure: 'Stop it; `ss -ltnp` names it.' };
}
