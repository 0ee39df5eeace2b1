import type { Host, ValueMap } from '@k0sway/config';
import { refusal } from '../errors.js';
import type { ObservedHost } from '../observe/facts.js';
import type { StoredHost } from '../observe/stored.js';
import { podRange } from './firewall.js';

/** A /24 of the pod range for each host with the simple CNI. A host keeps the one that its record names. */
export function podSubnets(
  hosts: readonly ObservedHost[],
  absent: readonly StoredHost[],
  config: ValueMap | undefined,
): Map<Host, string> {
  const held = ({ host, facts }: ObservedHost): string | undefined =>
    host.node?.simpleCni?.subnet ?? facts.record?.podSubnet;
  const taken = new Set([...hosts.map(held), ...absent.map(({ podSubnet }) => podSubnet)]);
  const free = subnetsOf(podRange(config));
  const next = ({ name }: Host): string => {
    for (let subnet = free.next(); !subnet.done; subnet = free.next())
      if (!taken.has(subnet.value)) return subnet.value;
    throw refusal(
      'no-subnet',
      `${podRange(config)} has no IPv4 /24 left for it.`,
      'State its node.simpleCni.subnet.',
      name,
    );
  };
  return new Map(
    hosts
      .filter(({ host }) => host.node?.simpleCni && !host.reset)
      .map((observed) => [observed.host, held(observed) ?? next(observed.host)]),
  );
}

function* subnetsOf(range: string): Generator<string, void> {
  const [a = NaN, b = NaN, c = NaN, , bits = NaN] = range.split(/[./]/).map(Number);
  const count = Math.floor(2 ** (24 - bits));
  const first = Math.floor(((a << 16) + (b << 8) + c) / count) * count;
  for (let index = first; index < first + count; index++)
    yield `${index >> 16}.${(index >> 8) & 255}.${index & 255}.0/24`;
}
