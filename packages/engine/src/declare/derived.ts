import {
  type Derived,
  isController,
  kubeletArgument,
  runsPods,
  type ValueMap,
  virtualAddresses,
} from '@k0sway/config';
import { loginAddress } from '../host/select.js';
import type { KubeNode } from '../kube/objects.js';
import type { Casting } from './cast.js';
import { sansOf, textAt } from './k0s-config.js';

// The addresses that we work out for a host, where the file states none.

/** For a first install. `controllers` are the addresses of them all. */
export function deriveAnew(
  { host, privateAddresses }: Casting,
  controllers: readonly string[],
  config: ValueMap | undefined,
): Derived {
  const nodeIp = runsPods(host.role) && privateAddresses.length > 0 ? privateAddresses.join(',') : undefined;
  if (!isController(host.role)) return { sans: [], nodeIp };
  const [address] = privateAddresses;
  const sans = [...new Set([...controllers, loginAddress(host), ...virtualAddresses(config)])].sort();
  return { apiAddress: address, peerAddress: address, sans, nodeIp };
}

/** After the first install the host's own values stand, unless the file states others. */
export function deriveAsInstalled(
  { host, facts, privateAddresses }: Casting,
  node: KubeNode | undefined,
): Derived {
  const standing = facts.record?.derived ?? {
    apiAddress: textAt(facts.config, 'spec', 'api', 'address'),
    peerAddress: textAt(facts.config, 'spec', 'storage', 'etcd', 'peerAddress'),
    sans: sansOf(facts.config),
    nodeIp: facts.unit && kubeletArgument(facts.unit.flags, 'node-ip'),
  };
  const inUse = standing.nodeIp?.split(',') ?? node?.status?.addresses?.map(({ address }) => address);
  const stated = host.privateInterface ? privateAddresses.slice(0, 1) : host.privateAddresses;
  const moved =
    runsPods(host.role) && inUse !== undefined && stated.some((address) => !inUse.includes(address));
  return moved ? { ...standing, nodeIp: privateAddresses.join(',') } : standing;
}
