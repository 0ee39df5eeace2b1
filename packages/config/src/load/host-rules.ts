import type { K0s } from '../cluster.js';
import { addressOf } from '../connection.js';
import { networkProblems } from '../k0s/network.js';
import { isController } from '../roles.js';
import { entriesOf, isAbsent, itemsOf, nodeAt, type YamlNode } from '../yaml/node.js';
import { didYouMean, formatPlace, type Report } from '../yaml/report.js';
import { endpointOf, type HostEntry } from './host.js';

/** Rules that span hosts. `entries` lacks the hosts that have faults of their own. */
export function checkHosts(entries: readonly HostEntry[], spec: YamlNode, report: Report): void {
  checkUnique(entries, report);
  const listed = itemsOf(nodeAt(spec, 'hosts')).length;
  const pools = [...entriesOf(nodeAt(spec, 'pools')).keys()];
  for (const { host, node } of entries) {
    if (host.role === 'single' && listed > 1) {
      report.error(nodeAt(node, 'role'), 'a host with the role single must be the only host');
    }
    if (host.pool && pools.length > 0 && !pools.includes(host.pool)) {
      report.error(nodeAt(node, 'pool'), `spec.pools has no "${host.pool}"${didYouMean(host.pool, pools)}`);
    }
  }
  if (listed > 0 && entries.length === listed) checkControllers(entries, spec, report);
}

function checkUnique(entries: readonly HostEntry[], report: Report): void {
  const owners = new Map<string, YamlNode>();
  for (const { host, node } of entries) {
    const claims = new Set([
      `host ${endpointOf(host.connection).toLowerCase()}`,
      `host name ${host.name}`,
      `host name ${host.hostname ?? host.name}`,
      ...host.privateAddresses.map((address) => `private address ${address}`),
    ]);
    const taken = [...claims].find((claim) => owners.has(claim));
    const first = taken && owners.get(taken);
    if (first) report.error(node, `${taken} is listed twice; the first is at ${formatPlace(first.place)}`);
    else for (const claim of claims) owners.set(claim, node);
  }
}

function checkControllers(entries: readonly HostEntry[], spec: YamlNode, report: Report): void {
  const controllers = entries.filter(({ host }) => isController(host.role));
  const joinToken = nodeAt(spec, 'k0s', 'joinToken');
  const [first] = controllers;
  const bringsItsOwn = ({ host: { node, reset } }: HostEntry): boolean =>
    reset || node?.join !== undefined || node?.manageKubelet === false;
  if (!first && isAbsent(joinToken) && !entries.every(bringsItsOwn)) {
    report.error(nodeAt(spec, 'hosts'), 'no host is a controller; add one, or give spec.k0s.joinToken');
  }
  if (first && !isAbsent(joinToken)) report.error(joinToken, '"joinToken" is for a file with no controllers');
  if (first && controllers.every(({ host }) => host.reset)) {
    report.error(nodeAt(first.node, 'reset'), 'every controller is to be reset; use `k0sway reset` for that');
  }
}

/** What is odd, yet may describe a cluster that works. */
export function warnAboutHosts(
  entries: readonly HostEntry[],
  k0s: K0s,
  spec: YamlNode,
  report: Report,
): void {
  for (const { host, node } of entries) {
    if (host.binary.from === 'host' && host.binary.url && Object.keys(k0s.sha256).length === 0) {
      const message = "with no spec.k0s.sha256, this download must match the release's checksum list";
      report.warn(nodeAt(node, 'k0sDownloadURL'), message);
    }
  }
  if (k0s.joinToken) return;
  const addresses = entries.flatMap(({ host }) => [addressOf(host.connection), ...host.privateAddresses]);
  for (const problem of networkProblems(k0s.config, addresses)) {
    report.warn(nodeAt(spec, 'k0s', 'config', 'spec', 'network'), problem);
  }
}
