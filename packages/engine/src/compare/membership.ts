import { isIP } from 'node:net';
import { isController, runsPods } from '@k0sway/config';
import { virtualAddresses } from '../declare/addresses.js';
import type { Declaration, Departed, Target } from '../declare/declaration.js';
import { isBackedBy, knownAddresses, memberOf, serverForWorkers } from '../declare/endpoints.js';
import { managesK0s } from '../declare/node-paths.js';
import { installedRole } from '../declare/intent.js';
import { loginAddress } from '../host/select.js';
import { CORDON_ANNOTATION } from '../kube/paths.js';
import { addressIn } from '../observe/cluster.js';
import type { ClusterFacts, EtcdMember } from '../observe/facts.js';
import { clusterId, hasJoined, holdsControllerRole } from '../observe/state.js';
import { type ClusterDifference, hostMoved } from './difference.js';

/** Controllers that are part of the cluster now. */
export function servingControllers({ targets }: Pick<Declaration, 'targets'>): Target[] {
  return targets.filter(({ facts }) => hasJoined(facts) && holdsControllerRole(facts));
}

export function isStaying({ intent, host }: Target): boolean {
  return intent !== 'remove' && intent !== 'rebuild' && !host.reset;
}

/** Controllers that will be part of the cluster after the run, those that serve now first. */
export function futureControllers(declaration: Declaration): Target[] {
  const joining = declaration.targets.filter(
    ({ intent, host }) => intent === 'install' && isController(host.role),
  );
  const serving = servingControllers(declaration).filter(isStaying);
  return [
    ...serving.filter(({ facts }) => facts.apiReady),
    ...serving.filter(({ facts }) => !facts.apiReady),
    ...joining,
  ];
}

export function departedMember(
  { nodeName, addresses }: Departed,
  members: readonly EtcdMember[] | undefined,
  targets: readonly Target[],
): EtcdMember | undefined {
  return members?.find(
    (member) =>
      (addresses.includes(member.address) || member.name.toLowerCase() === nodeName) &&
      !isBackedBy(member, targets),
  );
}

/** Whether a host that stays has taken the node's name over. */
export function isNodeInUse(nodeName: string, targets: readonly Target[]): boolean {
  return targets.some(
    (target) => target.nodeName === nodeName && isStaying(target) && hasJoined(target.facts),
  );
}

/** How the cluster's own lists of nodes and members differ from the file's hosts. */
export function compareMembership(declaration: Declaration): ClusterDifference[] {
  const { live, targets } = declaration;
  if (!live) return [];
  const nodes = new Map(live.nodes.map((node) => [node.metadata.name, node]));
  const follows = serverChecker(declaration);
  const ofHosts = targets.flatMap((target) => {
    const { host, facts, intent, aspects } = target;
    const node = nodes.get(target.nodeName);
    const member = memberOf(target, live.members, targets);
    const differences = follows(target);
    const add = (
      subject: ClusterDifference['subject'],
      expected: unknown,
      actual: unknown,
      key: string,
    ): void => void differences.push(hostMoved(host.name, subject, expected, actual, key));

    if (intent === 'keep' && aspects.has('service')) {
      if (!node && facts.process && runsPods(facts.unit?.role ?? host.role))
        add('node', 'registered', null, target.nodeName);
      if (node && !runsPods(host.role) && installedRole(facts) === host.role)
        add('node', null, 'registered', target.nodeName);
      if (live.members && facts.datastore === 'etcd' && !member)
        add('etcd-member', 'member', null, facts.machine.hostname);
    }
    if (intent === 'keep' && aspects.size > 0 && node?.metadata.annotations?.[CORDON_ANNOTATION]) {
      add('cordon', null, 'left by an interrupted run', target.nodeName);
    }
    if (intent !== 'leave' && !hasJoined(facts) && managesK0s(host)) {
      if (member) add('etcd-member', null, member.address, member.name);
      if (node && intent === 'remove' && !isNodeInUse(target.nodeName, targets))
        add('node', null, 'registered', target.nodeName);
    }
    return differences;
  });
  return [
    ...ofHosts,
    ...compareDeparted(declaration, live),
    ...(declaration.whole ? compareUnlisted(declaration, live) : []),
  ];
}

/** A worker that follows one controller is lost with it, so it must follow one that stays. */
function serverChecker(declaration: Declaration): (target: Target) => ClusterDifference[] {
  const { config, scope, skipped } = declaration;
  const staying = futureControllers(declaration);
  const [successor] = staying;
  if (!successor || !['all', 'remove'].includes(scope)) return () => [];
  const good = new Set([
    ...staying.flatMap(knownAddresses),
    ...virtualAddresses(config),
    addressIn(serverForWorkers(successor)),
  ]);
  const skippedStaying = skipped.some(
    ({ host }) => isController(host.role) && !host.reset && scope !== 'remove',
  );
  return (target) => {
    const { kubeletServer } = target.facts;
    const ownChoice = target.host.node?.controlPlaneUrl !== undefined || !managesK0s(target.host);
    if (!kubeletServer || ownChoice || holdsControllerRole(target.facts) || !isStaying(target)) return [];
    const address = addressIn(kubeletServer);
    if (good.has(address) || !isIP(address) || address.startsWith('127.') || skippedStaying) return [];
    return [
      {
        ...hostMoved(target.host.name, 'api-server', serverForWorkers(successor), kubeletServer),
        moved: 'file',
      },
    ];
  };
}

function compareDeparted({ departed, targets }: Declaration, live: ClusterFacts): ClusterDifference[] {
  return departed.flatMap((host) => {
    const member = departedMember(host, live.members, targets);
    const registered =
      live.nodes.some(({ metadata }) => metadata.name === host.nodeName) &&
      !isNodeInUse(host.nodeName, targets);
    return [
      ...(member ? [hostMoved(host.name, 'etcd-member', null, member.address, member.name)] : []),
      ...(registered ? [hostMoved(host.name, 'node', null, 'registered', host.nodeName)] : []),
    ];
  });
}

/** What the cluster has and the file does not is reported, and never destroyed unasked. */
function compareUnlisted(declaration: Declaration, live: ClusterFacts): ClusterDifference[] {
  const { targets, skipped, remembered, cluster } = declaration;
  const recalled = (name: string): (typeof remembered)[number] | undefined =>
    remembered.find((stored) => stored.name === name);
  const names = new Set([
    ...targets.map(({ nodeName }) => nodeName),
    ...skipped.map(({ host }) => recalled(host.name)?.nodeName ?? host.hostname ?? host.name),
  ]);
  const addresses = new Set(
    skipped.flatMap(({ host }) => [loginAddress(host), ...(recalled(host.name)?.addresses ?? [])]),
  );
  const members = new Set(targets.map((target) => memberOf(target, live.members, targets)));
  const strayNodes = live.nodes.map(({ metadata }) => metadata.name).filter((name) => !names.has(name));
  const strayMembers = (live.members ?? []).filter(
    (member) => !members.has(member) && !addresses.has(member.address) && !names.has(member.name),
  );

  const ca = targets.find(({ facts }) => facts.apiReady)?.facts.caCertificate;
  const id = ca && clusterId(ca);
  const present = new Set([
    ...cluster.hosts.map(({ name }) => name),
    ...targets.map(({ record }) => record.id),
  ]);
  const reported = new Set([...strayNodes, ...strayMembers.map(({ name }) => name)]);
  const dropped = remembered.filter(
    (stored) =>
      id &&
      stored.cluster === id &&
      !present.has(stored.name) &&
      !present.has(stored.id) &&
      !reported.has(stored.nodeName),
  );

  const unlisted = (
    subject: ClusterDifference['subject'],
    name: string,
    actual: string,
  ): ClusterDifference => ({
    ...hostMoved(undefined, subject, null, actual, name),
    moved: remembered.some((stored) => stored.nodeName === name || stored.name === name) ? 'file' : 'unknown',
    unrepairable: `The file has no such host. List it again with \`reset: true\`, or if it is gone, run \`k0sway reset --host ${name}\`.`,
  });
  return [
    ...strayNodes.map((name) => unlisted('node', name, 'registered')),
    ...strayMembers.map(({ name, address }) => unlisted('etcd-member', name || address, address)),
    ...dropped.map(({ name, role }) => unlisted('host', name, role)),
  ];
}
