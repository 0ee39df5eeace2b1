import { BlockList, isIP } from 'node:net';
import { valueAt, type ValueMap, virtualAddresses } from '@k0sway/config';
import { loginAddress } from '../host/select.js';
import type { ObservedHost } from '../observe/facts.js';

const CONTAINER_INTERFACE =
  /^(kube-|cni|docker|podman|br-|virbr|veth|cali|tun-|tunl|vxlan|flannel|cilium|dummyvip)/;

const PRIVATE = new BlockList();
PRIVATE.addSubnet('10.0.0.0', 8);
PRIVATE.addSubnet('172.16.0.0', 12);
PRIVATE.addSubnet('192.168.0.0', 16);
PRIVATE.addSubnet('fc00::', 7, 'ipv6');

type Family = 4 | 6;

/** Addresses that name no one host: virtual ones, and those that several hosts have behind their own NAT. */
export function ambiguousAddresses(
  hosts: readonly ObservedHost[],
  config: ValueMap | undefined,
): Set<string> {
  const seen = new Set<string>();
  const ambiguous = new Set(virtualAddresses(config));
  for (const { facts } of hosts) {
    for (const address of new Set(facts.machine.addresses.map((entry) => entry.address))) {
      if (seen.has(address)) ambiguous.add(address);
      seen.add(address);
    }
  }
  return ambiguous;
}

/** One address for each family that the cluster uses: as stated, else the best that the host has. */
export function privateAddressesOf(
  { host, facts: { machine } }: ObservedHost,
  ambiguous: ReadonlySet<string>,
  config: ValueMap | undefined,
): string[] {
  const usable = (name: string): boolean =>
    host.privateInterface ? name === host.privateInterface : !CONTAINER_INTERFACE.test(name);
  const candidates = machine.addresses.filter(
    (entry) => usable(entry.interface) && !ambiguous.has(entry.address),
  );
  // A private one comes first, then the one that we log in to, then that of the default route.
  const merit = ({ address, interface: name }: (typeof candidates)[number]): number =>
    4 * Number(PRIVATE.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4')) +
    2 * Number(address === loginAddress(host)) +
    Number(name === machine.defaultInterface);
  const ranked = [
    ...host.privateAddresses,
    ...candidates.sort((a, b) => merit(b) - merit(a)).map(({ address }) => address),
  ];
  const chosen = families(config).flatMap(
    (family) => ranked.find((address) => isIP(address) === family) ?? [],
  );
  return chosen.length > 0 ? chosen : host.privateAddresses.slice(0, 1);
}

function families(config: ValueMap | undefined): Family[] {
  const network = valueAt(config, 'spec', 'network');
  const podRange = valueAt(network, 'podCIDR');
  const six =
    valueAt(network, 'primaryAddressFamily') === 'IPv6' ||
    (typeof podRange === 'string' && podRange.includes(':'));
  const order: Family[] = six ? [6, 4] : [4, 6];
  return valueAt(network, 'dualStack', 'enabled') === true ? order : order.slice(0, 1);
}
