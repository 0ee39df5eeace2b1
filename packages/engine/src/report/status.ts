import type { Host } from '@k0sway/config';
import { CHART_PREFIX, releaseProblem } from '../declare/charts.js';
import { wrongClusterProblems } from '../declare/identity.js';
import { describeProblem } from '../errors.js';
import type { KubeconfigReceipt } from '../kube/kubeconfig.js';
import type { KubeChart, KubeNode } from '../kube/objects.js';
import { clusterId } from '../observe/cluster-id.js';
import type { EtcdMember, Observation } from '../observe/facts.js';
import type { Session } from '../session.js';
import { readEntry, writeEntry } from '../store.js';
import { type HostStatus, hostStatus } from './host-status.js';
import { ownNodes } from './own-nodes.js';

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

/** Stores it too, when it covers the whole cluster. */
export async function statusFrom(
  session: Session,
  observation: Observation,
  selected: readonly Host[],
): Promise<Status> {
  const { cluster, store, redactor } = session;
  const { live } = observation;
  for (const problem of await wrongClusterProblems(session, observation.hosts))
    session.emit({ type: 'notice', message: describeProblem(problem) });
  const { nodes } = live ?? (await ownNodes(session, observation.hosts));
  const statuses = hostStatuses(observation, nodes);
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
    releases: (live?.charts ?? []).map(releaseStatus),
    kubeconfigRecorded: kubeconfig !== undefined,
    kubeconfig,
  });
  if (selected.length === cluster.hosts.length) await writeEntry(store, 'status', result);
  return result;
}

function hostStatuses(
  { hosts, unreachable }: Observation,
  nodes: readonly KubeNode[],
): Map<Host, HostStatus> {
  const nodesByName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const statuses = new Map(hosts.map((observed) => [observed.host, hostStatus(observed, nodesByName)]));
  for (const { host, error } of unreachable) {
    const { code, message } = error;
    statuses.set(host, { name: host.name, role: host.role, state: 'unreachable', error: { code, message } });
  }
  return statuses;
}

function releaseStatus(chart: KubeChart): Status['releases'][number] {
  return {
    name: chart.spec.releaseName ?? chart.metadata.name.replace(CHART_PREFIX, ''),
    namespace: chart.spec.namespace,
    version: chart.status?.version,
    revision: chart.status?.revision,
    problem: releaseProblem(chart),
  };
}
