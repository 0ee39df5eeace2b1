import { BlockList, isIP } from 'node:net';
import type { ValueMap } from '../cluster.js';
import { listAt, valueAt } from '../value.js';

type Family = 'ipv4' | 'ipv6';

interface Range {
  label: string;
  address: string;
  contains(address: string): boolean;
}

/** What is wrong with the pod and service ranges. Addresses that are DNS names are passed over. */
export function networkProblems(config: ValueMap | undefined, addresses: readonly string[]): string[] {
  const network = valueAt(config, 'spec', 'network');
  const dualStack = valueAt(network, 'dualStack');
  const stated = {
    podCIDR: valueAt(network, 'podCIDR') || '10.244.0.0/16',
    serviceCIDR: valueAt(network, 'serviceCIDR') || '10.96.0.0/12',
    ...(valueAt(dualStack, 'enabled') === true && {
      IPv6podCIDR: valueAt(dualStack, 'IPv6podCIDR'),
      IPv6serviceCIDR: valueAt(dualStack, 'IPv6serviceCIDR'),
    }),
  };
  const problems: string[] = [];
  const ranges: Range[] = [];
  for (const [field, cidr] of Object.entries(stated)) {
    const range = typeof cidr === 'string' ? parseRange(field, cidr) : undefined;
    if (!range) {
      const example = field.startsWith('IPv6') ? 'fd00::/108' : '10.244.0.0/16';
      problems.push(`${field} must be an address range such as ${example}`);
      continue;
    }
    for (const other of ranges) {
      if (range.contains(other.address) || other.contains(range.address)) {
        problems.push(`${other.label} overlaps ${range.label}`);
      }
    }
    for (const address of new Set(addresses)) {
      if (range.contains(address)) problems.push(`host address ${address} is inside ${range.label}`);
    }
    ranges.push(range);
  }
  return problems;
}

function familyOf(address: string): Family | undefined {
  return ({ 4: 'ipv4', 6: 'ipv6' } as const)[isIP(address)];
}

function parseRange(field: string, cidr: string): Range | undefined {
  const [, address = '', bits] = /^([^/%]+)\/(\d{1,3})$/.exec(cidr) ?? [];
  const family = familyOf(address);
  if (!family || Number(bits) > (family === 'ipv4' ? 32 : 128)) return undefined;
  if (field.startsWith('IPv6') && family !== 'ipv6') return undefined;
  const subnet = new BlockList();
  subnet.addSubnet(address, Number(bits), family);
  return {
    label: `${field} ${cidr}`,
    address,
    contains: (other) => familyOf(other) === family && subnet.check(other, family),
  };
}

/** The addresses that the controllers' own balancer moves among them. */
export function virtualAddresses(config: ValueMap | undefined): string[] {
  const keepalived = valueAt(config, 'spec', 'network', 'controlPlaneLoadBalancing', 'keepalived');
  const stated = [
    ...listAt(keepalived, 'virtualServers').map((server) => valueAt(server, 'ipAddress')),
    ...listAt(keepalived, 'vrrpInstances').flatMap((instance) => listAt(instance, 'virtualIPs')),
  ];
  return [...new Set(stated.flatMap((value) => (typeof value === 'string' ? value.split('/', 1) : [])))];
}
