import { isController, type Role } from '@k0sway/config';
import { textAt } from '../declare/k0s-config.js';
import { isReady, type KubeNode } from '../kube/objects.js';
import type { HostFacts, ObservedHost } from '../observe/facts.js';
import {
  currentVersion,
  type HostState,
  installedNodeName,
  installedRole,
  stateOf,
} from '../observe/state.js';

const DEFAULT_ETCD_QUOTA_BYTES = 2 * 1024 ** 3;

export interface HostStatus {
  name: string;
  /** As installed, else as the file has it. */
  role: Role;
  state: HostState | 'unreachable';
  error?: { code: string; message: string };
  version?: string;
  service?: 'running' | 'stopped' | 'absent';
  pid?: number;
  apiReady?: boolean;
  node?: { name: string; ready: boolean; cordoned: boolean; kubeletVersion?: string };
  configSha256?: string;
  /** The earliest expiry among its certificates, and among its CAs. */
  certificatesExpireAt?: string;
  caExpiresAt?: string;
  lastBackupAt?: string;
  etcd?: { sizeBytes: number; quotaBytes: number; alarms: readonly string[] };
  /** The stacks that we manage there, each with its files. */
  stacks?: Record<string, string[]>;
}

export function hostStatus({ host, facts }: ObservedHost, nodes: ReadonlyMap<string, KubeNode>): HostStatus {
  const role = installedRole(facts) ?? host.role;
  const node = facts.unit && nodes.get(installedNodeName(facts));
  const status: HostStatus = {
    name: host.name,
    role,
    certificatesExpireAt: earliestExpiry(facts.certificates.filter(({ ca }) => !ca)),
    caExpiresAt: earliestExpiry(facts.certificates.filter(({ ca }) => ca)),
    lastBackupAt: facts.details.lastBackupAt,
    etcd: etcdStatus(facts),
    state: stateOf(facts),
    version: currentVersion(facts),
    service: serviceStatus(facts),
    pid: facts.process?.pid,
    node: node && {
      name: node.metadata.name,
      ready: isReady(node),
      cordoned: node.spec?.unschedulable ?? false,
      kubeletVersion: node.status?.nodeInfo?.kubeletVersion,
    },
  };
  if (!isController(role)) return status;
  return { ...status, apiReady: facts.apiReady, configSha256: facts.configSha256, stacks: stackFiles(facts) };
}

function earliestExpiry(certificates: HostFacts['certificates']): string | undefined {
  return certificates.map(({ expiresAt }) => expiresAt).sort()[0];
}

function etcdStatus({ config, details: { etcd } }: HostFacts): HostStatus['etcd'] {
  const quota = textAt(config, 'spec', 'storage', 'etcd', 'extraArgs', 'quota-backend-bytes');
  const quotaBytes = Number(quota ?? DEFAULT_ETCD_QUOTA_BYTES);
  return etcd && { sizeBytes: etcd.sizeBytes, quotaBytes, alarms: etcd.alarms };
}

function serviceStatus({ process, unit }: HostFacts): HostStatus['service'] {
  if (process) return 'running';
  return unit ? 'stopped' : 'absent';
}

function stackFiles({ record, stacks }: HostFacts): HostStatus['stacks'] {
  const names = Object.keys(record?.stacks ?? {});
  return Object.fromEntries(names.map((name) => [name, Object.keys(stacks[name] ?? {})]));
}
