import { type Cluster, type Host, isController, type Role } from '@k0sway/config';
import { CHART_PREFIX, releaseProblem } from '../declare/charts.js';
import {
  currentVersion,
  type HostState,
  installedNodeName,
  installedRole,
  stateOf,
} from '../observe/state.js';
import { selectHosts, type Selection } from '../host/select.js';
import { isReady, type KubeNode } from '../kube/objects.js';
import type { EtcdMember, Observation, ObservedHost } from '../observe/facts.js';
import { observe } from '../observe/observe.js';
import { clusterId } from '../observe/cluster-id.js';
import { type EngineOptions, type Session, withSession } from '../session.js';
import { readEntry, writeEntry } from '../store.js';
import type { KubeconfigReceipt } from './kubeconfig.js';
import { ownNodes } from './wait.js';

import { textAt } from '../declare/k0s-config.js';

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

export interface Status {
  cluster: string;
  /** The digest of its CA's key. */
  clusterId?: string;
  observedAt: string;
  /** False when any host did not answer. */
  reachable: boolean;
  hosts: HostStatus[];
  etcdMembers?: readonly EtcdMember[];
  releases: { name: string; namespace?: string; version?: string; revision?: number; problem?: string }[];
  kubeconfigRecorded: boolean;
  kubeconfig?: KubeconfigReceipt;
}

/** Read-only. A host that does not answer is listed with its error, and hides none of the others. */
export function status(cluster: Cluster, options: EngineOptions & Selection = {}): Promise<Status> {
  return withSession(cluster, options, async (session) => {
    const selected = selectHosts(cluster, options);
    const asked = new Set(selected);
    return statusFrom(
      session,
      await observe(
        session,
        cluster.hosts.filter((host) => asked.has(host) || isController(host.role)),
        { details: true },
      ),
      selected,
    );
  });
}

/** Stores it too, when it covers the whole cluster. */
export async function statusFrom(
  session: Session,
  observation: Observation,
  selected: readonly Host[],
): Promise<Status> {
  const { cluster, store, redactor } = session;
  const { live } = observation;
  const nodes = new Map(
    (live ?? (await ownNodes(session, observation.hosts))).nodes.map((node) => [node.metadata.name, node]),
  );
  const statuses = new Map<Host, HostStatus>([
    ...observation.hosts.map((observed) => [observed.host, hostStatus(observed, nodes)] as const),
    ...observation.unreachable.map(
      ({ host, error: { code, message } }) =>
        [host, { name: host.name, role: host.role, state: 'unreachable', error: { code, message } }] as const,
    ),
  ]);
  const hosts = selected.flatMap((host) => statuses.get(host) ?? []);
  const ca = observation.hosts.find(({ facts }) => facts.caCertificate)?.facts.caCertificate;
  const id = ca && clusterId(ca);
  const stored = await readEntry<{ receipt: KubeconfigReceipt; cluster: string }>(store, 'kubeconfig');
  const kubeconfig = stored?.cluster === id ? stored?.receipt : undefined;
  const result = redactor.value({
    cluster: cluster.name,
    clusterId: id,
    observedAt: new Date().toISOString(),
    reachable: hosts.every(({ error }) => !error),
    hosts,
    etcdMembers: live?.members,
    releases: (live?.charts ?? []).map((chart) => ({
      name: chart.spec.releaseName ?? chart.metadata.name.replace(CHART_PREFIX, ''),
      namespace: chart.spec.namespace,
      version: chart.status?.version,
      revision: chart.status?.revision,
      problem: releaseProblem(chart),
    })),
    kubeconfigRecorded: kubeconfig !== undefined,
    kubeconfig,
  });
  if (selected.length === cluster.hosts.length) await writeEntry(store, 'status', result);
  return result;
}

function hostStatus({ host, facts }: ObservedHost, nodes: ReadonlyMap<string, KubeNode>): HostStatus {
  const role = installedRole(facts) ?? host.role;
  const node = facts.unit && nodes.get(installedNodeName(facts));
  const stacks = Object.keys(facts.record?.stacks ?? {}).map(
    (name) => [name, Object.keys(facts.stacks[name] ?? {})] as const,
  );
  const earliest = (ca: boolean): string | undefined =>
    facts.certificates
      .filter((certificate) => certificate.ca === ca)
      .map(({ expiresAt }) => expiresAt)
      .sort()[0];
  const { etcd, lastBackupAt } = facts.details;
  const quotaBytes = Number(
    textAt(facts.config, 'spec', 'storage', 'etcd', 'extraArgs', 'quota-backend-bytes') ??
      DEFAULT_ETCD_QUOTA_BYTES,
  );
  return {
    name: host.name,
    role,
    certificatesExpireAt: earliest(false),
    caExpiresAt: earliest(true),
    lastBackupAt,
    etcd: etcd && { sizeBytes: etcd.sizeBytes, quotaBytes, alarms: etcd.alarms },
    state: stateOf(facts),
    version: currentVersion(facts),
    service: facts.process ? 'running' : facts.unit ? 'stopped' : 'absent',
    pid: facts.process?.pid,
    node: node && {
      name: node.metadata.name,
      ready: isReady(node),
      cordoned: node.spec?.unschedulable ?? false,
      kubeletVersion: node.status?.nodeInfo?.kubeletVersion,
    },
    ...(isController(role) && {
      apiReady: facts.apiReady,
      configSha256: facts.configSha256,
      stacks: Object.fromEntries(stacks),
    }),
  };
}
