import { runsPods } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { managesK0s } from '../declare/intent.js';
import { departedMember, memberOf } from '../declare/members.js';
import { nodeNamesInUse } from '../declare/roster.js';
import type { KubeNode } from '../kube/objects.js';
import { CORDON_ANNOTATION } from '../kube/paths.js';
import { nodesByName } from '../observe/cluster.js';
import type { ClusterFacts, EtcdMember } from '../observe/facts.js';
import { hasJoined, installedRole } from '../observe/state.js';
import { type ClusterDifference, hostMoved } from './difference.js';
import { compareUnlisted } from './unlisted.js';

/** What the cluster lists of one host. */
interface Listing {
  node?: KubeNode;
  member?: EtcdMember;
}

/** How the cluster's own lists of nodes and members differ from the file's hosts. */
export function compareMembership(declaration: Declaration): ClusterDifference[] {
  const { live, targets, departed } = declaration;
  if (!live) return [];
  const nodes = nodesByName(live);
  const inUse = nodeNamesInUse(declaration);
  const abandonedNode = (name: string): KubeNode | undefined =>
    inUse.has(name) ? undefined : nodes.get(name);

  const ofTargets = targets.flatMap((target) => {
    const { host, facts, intent, nodeName } = target;
    const member = memberOf(target, live.members, targets);
    const differences: ClusterDifference[] = [];
    if (intent === 'keep') {
      differences.push(...compareListing(target, { node: nodes.get(nodeName), member }, live));
    } else if (intent !== 'leave' && !hasJoined(facts) && managesK0s(host)) {
      const node = intent === 'remove' ? abandonedNode(nodeName) : undefined;
      differences.push(...leftBehind(host.name, { node, member }));
    }
    return differences;
  });
  const ofDeparted = departed.flatMap((host) =>
    leftBehind(host.name, {
      node: abandonedNode(host.nodeName),
      member: departedMember(host, live.members, targets),
    }),
  );
  return [...ofTargets, ...ofDeparted, ...compareUnlisted(declaration, live)];
}

function compareListing(target: Target, { node, member }: Listing, live: ClusterFacts): ClusterDifference[] {
  const { host, facts, aspects, nodeName } = target;
  const differences: ClusterDifference[] = [];
  if (aspects.has('service')) {
    if (!node && facts.process && runsPods(facts.unit?.role ?? host.role)) {
      differences.push(hostMoved(host.name, 'node', 'registered', null, nodeName));
    }
    if (node && !runsPods(host.role) && installedRole(facts) === host.role) {
      differences.push(hostMoved(host.name, 'node', null, 'registered', nodeName));
    }
    if (!member && live.members && facts.datastore === 'etcd') {
      differences.push(hostMoved(host.name, 'etcd-member', 'member', null, facts.machine.hostname));
    }
  }
  if (aspects.size > 0 && node?.metadata.annotations?.[CORDON_ANNOTATION]) {
    differences.push(hostMoved(host.name, 'cordon', null, 'left by an interrupted run', nodeName));
  }
  return differences;
}

/** The cluster still lists a host that is no part of it. */
function leftBehind(host: string, { node, member }: Listing): ClusterDifference[] {
  const differences: ClusterDifference[] = [];
  if (member) differences.push(hostMoved(host, 'etcd-member', null, member.address, member.name));
  if (node) differences.push(hostMoved(host, 'node', null, 'registered', node.metadata.name));
  return differences;
}
