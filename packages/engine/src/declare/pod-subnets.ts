import type { Cluster, Host, ValueMap } from '@k0sway/config';
import type { ObservedHost } from '../observe/facts.js';
import type { Target } from './declaration.js';
import { podRange } from './k0s-config.js';
import type { StoredHost } from './remembered.js';

/** A run of /24 networks, each known by the number that its first three bytes make. `end` is past the last. */
interface Blocks {
  first: number;
  end: number;
}

type Allotment = Pick<Target, 'podSubnet' | 'whyNoSubnet'>;

/** A /24 of the pod range for each host with the simple CNI. A host keeps the one that its record names. */
export function podSubnets(
  hosts: readonly ObservedHost[],
  { cluster, remembered, config }: { cluster: Cluster; remembered: readonly StoredHost[]; config?: ValueMap },
): Map<Host, Allotment> {
  const seen = new Set(hosts.map(({ host }) => host.name));
  const absent = new Map(
    remembered.flatMap(({ name, podSubnet }) => (seen.has(name) ? [] : [[name, podSubnet]])),
  );
  const silent = cluster.hosts.filter(({ name, node }) => node?.simpleCni && !seen.has(name));
  const unknown = silent.find(
    ({ name, node, reset }) => !reset && !node?.simpleCni?.subnet && !absent.get(name),
  );
  const held = [
    ...hosts.map(heldSubnet),
    ...absent.values(),
    ...silent.map(({ node }) => node?.simpleCni?.subnet),
  ];
  const range = podRange(config);
  const free = freeSubnets(
    range,
    held.filter((subnet) => subnet !== undefined),
  );

  const whyNoSubnet = unknown
    ? `no pod subnet can be chosen while that of ${unknown.name}, which does not answer, is unknown.`
    : `${range} has no IPv4 /24 left for it.`;

  const subnets = new Map<Host, Allotment>();
  for (const observed of hosts) {
    const { host } = observed;
    if (!host.node?.simpleCni || host.reset) continue;
    const podSubnet = heldSubnet(observed) ?? (unknown ? undefined : free.next().value);
    subnets.set(host, podSubnet ? { podSubnet } : { whyNoSubnet });
  }
  return subnets;
}

function heldSubnet({ host, facts }: ObservedHost): string | undefined {
  return host.node?.simpleCni?.subnet ?? facts.record?.podSubnet;
}

/** A stated subnet can be of any size, and takes every /24 that it touches. */
function* freeSubnets(range: string, held: readonly string[]): Generator<string, undefined> {
  if (prefixLength(range) > 24) return;
  const { first, end } = blocksOf(range);
  let block = first;
  const taken = held.map(blocksOf).sort((a, b) => a.first - b.first);
  for (const next of [...taken, { first: end, end }]) {
    for (; block < Math.min(next.first, end); block++) {
      yield `${block >> 16}.${(block >> 8) & 255}.${block & 255}.0/24`;
    }
    block = Math.max(block, next.end);
  }
}

function blocksOf(range: string): Blocks {
  const [a = NaN, b = NaN, c = NaN] = range.split('.').map(Number);
  const count = Math.ceil(2 ** (24 - prefixLength(range)));
  const first = Math.floor((a * 65_536 + b * 256 + c) / count) * count;
  return { first, end: first + count };
}

function prefixLength(range: string): number {
  return Number(range.split('/')[1]);
}
