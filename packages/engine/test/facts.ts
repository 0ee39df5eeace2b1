import { isController, k0sConfigText, parseK0sConfig, usesInternalEtcd } from '@k0sway/config';
import { reveal, Sensitive } from '@k0sway/secrets';
import type { Target } from '../src/declare/declaration.js';
import type { KubeNode } from '../src/kube/objects.js';
import type { HostFacts } from '../src/observe/facts.js';
import { recordText } from '../src/observe/record.js';
import { OTHER_CA, OUR_CA } from './authorities.js';

/** c2 has 10.0.1.2, and w3 has 10.0.2.3. */
export function addressOf(name: string) {
  return `10.0.${name.startsWith('w') ? 2 : 1}.${name.replace(/\D/g, '')}`;
}

export function bareFacts(name: string): HostFacts {
  return {
    machine: {
      hostname: name,
      machineId: `machine-${name}`,
      bootId: `boot-${name}`,
      hardware: 'x86_64',
      arch: 'amd64',
      init: 'systemd',
      clockOffsetMs: 0,
      cgroups: { version: 2, controllers: ['cpu', 'cpuset', 'memory', 'pids'] },
      selinuxEnforcing: false,
      addresses: [{ interface: 'eth0', address: addressOf(name) }],
      defaultInterface: 'eth0',
      listeningPorts: [],
    },
    paths: {
      binary: '/usr/local/bin/k0s',
      dataDir: '/var/lib/k0s',
      config: '/etc/k0s/k0s.yaml',
      token: '/etc/k0s/k0stoken',
    },
    node: { modules: [], sysctls: {}, firewallRules: [], addedRules: [], activeUnits: [] },
    certificates: [],
    details: {},
    apiReady: false,
    dropIns: { present: {}, original: {} },
    files: {},
    originals: [],
    directories: {},
    stacks: {},
  };
}

/** What a host shows once it is all that its target says. A worker follows `server`. */
export function runningFacts(target: Target, server: string): HostFacts {
  const { host, install, binary, config, record, files } = target;
  const controller = isController(host.role);
  const etcd = controller && usesInternalEtcd(config, host.role);
  const environment = Object.fromEntries(
    Object.entries(install.environment).map(([name, value]) => [name, new Sensitive(reveal(value))]),
  );
  const { flags, service, paths } = install;
  return {
    ...target.facts,
    record: JSON.parse(recordText(record)),
    paths: { binary: paths.binary, dataDir: paths.dataDir, config: paths.config, token: paths.token },
    binary: { sha256: binary.sha256, version: binary.version },
    unit: { service, role: host.role, flags, environment, exposed: {}, enabled: true, sha256: 'unit' },
    process: { pid: 100, version: binary.version, flags, environment },
    config: config && parseK0sConfig(k0sConfigText(config).reveal()),
    caCertificate: OUR_CA,
    datastore: etcd ? 'etcd' : controller ? 'kine' : undefined,
    etcdVersion: etcd ? (binary.version! < 'v1.34' ? '3.5.26' : '3.6.5') : undefined,
    kubeletServer: controller ? undefined : server,
    apiReady: controller,
    files: Object.fromEntries(
      files.map(({ destination, artifact, mode }) => [
        destination,
        { sha256: artifact.sha256!, mode, user: ['root', '0'], group: ['root', '0'] },
      ]),
    ),
  };
}

export function nodeObject(name: string, version = '', ready = true): KubeNode {
  return {
    metadata: { name },
    status: {
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
      nodeInfo: { kubeletVersion: version },
    },
  };
}

const stopped = (facts: HostFacts): HostFacts => ({ ...facts, process: undefined, apiReady: false });
const emptied = (facts: HostFacts, phase: 'installing' | 'resetting'): HostFacts => ({
  ...stopped(facts),
  record: { ...facts.record!, phase },
  datastore: undefined,
  etcdVersion: undefined,
  caCertificate: undefined,
  kubeletServer: undefined,
});

/** What can befall a running host. */
export const FATES = {
  running: (facts: HostFacts) => facts,
  stopped,
  unready: (facts: HostFacts): HostFacts => ({ ...facts, apiReady: false }),
  unrecorded: (facts: HostFacts): HostFacts => ({ ...facts, record: undefined }),
  partial: (facts: HostFacts) => emptied(facts, 'installing'),
  resetting: (facts: HostFacts) => emptied(facts, 'resetting'),
  wiped: ({ machine }: HostFacts): HostFacts => ({ ...bareFacts(machine.hostname), machine }),
  foreign: (facts: HostFacts): HostFacts => ({ ...facts, caCertificate: OTHER_CA }),
};
