import type { Declaration } from '../declare/declaration.js';
import { memberOf } from '../declare/members.js';
import type { StoredHost } from '../declare/remembered.js';
import { loginAddress } from '../host/select.js';
import { clusterId } from '../observe/cluster-id.js';
import type { ClusterFacts, EtcdMember } from '../observe/facts.js';
import { type ClusterDifference, movedBy, type Subject } from './difference.js';

/** What the cluster has and the file does not is reported, and never destroyed unasked. */
export function compareUnlisted(declaration: Declaration, live: ClusterFacts): ClusterDifference[] {
  if (!declaration.whole) return [];
  const { nodes, members } = strays(declaration, live);
  const reported = new Set([...nodes, ...members.map(({ name }) => name)]);
  const dropped = droppedHosts(declaration).filter(({ nodeName }) => !reported.has(nodeName));

  const onceListed = new Set(declaration.memory.hosts.flatMap(({ name, nodeName }) => [name, nodeName]));
  const unlisted = (subject: Subject, name: string, actual: string): ClusterDifference => ({
    ...movedBy(onceListed.has(name) ? 'file' : 'unknown')(undefined, subject, null, actual, name),
    unrepairable: `The file has no such host. List it again with \`reset: true\`, or if it is gone, run \`k0sway reset --host ${name}\`.`,
  });
  return [
    ...nodes.map((name) => unlisted('node', name, 'registered')),
    ...members.map(({ name, address }) => unlisted('etcd-member', name || address, address)),
    ...dropped.map(({ name, role }) => unlisted('host', name, role)),
  ];
}

/** Nodes and members that belong to no host of the file, whether that host answered or not. */
function strays(
  { targets, skipped, memory }: Declaration,
  live: ClusterFacts,
): { nodes: string[]; members: EtcdMember[] } {
  const stored = new Map(memory.hosts.map((host) => [host.name, host]));
  const names = new Set([
    ...targets.map(({ nodeName }) => nodeName),
    ...skipped.map(({ host }) => stored.get(host.name)?.nodeName ?? host.hostname ?? host.name),
  ]);
  const addresses = new Set(
    skipped.flatMap(({ host }) => [loginAddress(host), ...(stored.get(host.name)?.addresses ?? [])]),
  );
  const claimed = new Set(targets.map((target) => memberOf(target, live.members, targets)));
  return {
    nodes: live.nodes.map(({ metadata }) => metadata.name).filter((name) => !names.has(name)),
    members: (live.members ?? []).filter(
      (member) => !claimed.has(member) && !addresses.has(member.address) && !names.has(member.name),
    ),
  };
}

/** Hosts of this cluster that the store remembers, and that have left the file. */
function droppedHosts({ targets, memory, cluster }: Declaration): StoredHost[] {
  const ca = targets.find(({ facts }) => facts.apiReady)?.facts.caCertificate;
  if (!ca) return [];
  const id = clusterId(ca);
  const present = new Set([
    ...cluster.hosts.map(({ name }) => name),
    ...targets.map(({ record }) => record.id),
  ]);
  return memory.hosts.filter(
    (stored) => stored.cluster === id && !present.has(stored.name) && !present.has(stored.id),
  );
}
