import {
  type Derived,
  isController,
  isValueMap,
  kubeletArgument,
  listAt,
  runsPods,
  type Value,
  valueAt,
  type ValueMap,
  withValueAt,
} from '@k0sway/config';
import { loginAddress } from '../host/select.js';
import type { ObservedHost } from '../observe/facts.js';
import { virtualAddresses } from './addresses.js';

const NODE_LOCAL = ['api', 'storage', 'installConfig'];
const NODE_LOCAL_NETWORK = [
  'serviceCIDR',
  'clusterDomain',
  'controlPlaneLoadBalancing',
  'primaryAddressFamily',
];

export function textAt(config: Value | undefined, ...path: string[]): string | undefined {
  const value = valueAt(config, ...path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function sansOf(config: ValueMap | undefined): string[] {
  return listAt(config, 'spec', 'api', 'sans').filter((name) => typeof name === 'string');
}

/** For a first install. `controllers` are the addresses of them all. */
export function deriveAnew(
  { host }: ObservedHost,
  privateAddresses: readonly string[],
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
  { host, facts }: ObservedHost,
  privateAddresses: readonly string[],
  registeredAddresses: readonly string[] | undefined,
): Derived {
  const standing = facts.record?.derived ?? {
    apiAddress: textAt(facts.config, 'spec', 'api', 'address'),
    peerAddress: textAt(facts.config, 'spec', 'storage', 'etcd', 'peerAddress'),
    sans: sansOf(facts.config),
    nodeIp: facts.unit && kubeletArgument(facts.unit.flags, 'node-ip'),
  };
  const inUse = standing.nodeIp?.split(',') ?? registeredAddresses;
  const stated = host.privateInterface ? privateAddresses.slice(0, 1) : host.privateAddresses;
  const moved =
    runsPods(host.role) && inUse !== undefined && stated.some((address) => !inUse.includes(address));
  return moved ? { ...standing, nodeIp: privateAddresses.join(',') } : standing;
}

/** A running controller's configuration, as the base for a new one. */
export function withoutAddresses(config: ValueMap): ValueMap {
  const withoutApi = withValueAt(config, ['spec', 'api', 'address'], null);
  return textAt(config, 'spec', 'storage', 'etcd', 'peerAddress')
    ? withValueAt(withoutApi, ['spec', 'storage', 'etcd', 'peerAddress'], null)
    : withoutApi;
}

/** Under dynamic configuration, a controller reads only this much of its file. */
export function nodeLocalPart(config: ValueMap | undefined): ValueMap {
  return part(config, true);
}

export function clusterWidePart(config: ValueMap | undefined): ValueMap {
  return part(config, false);
}

function part(config: ValueMap | undefined, local: boolean): ValueMap {
  const pick = (value: Value | undefined, localKeys: string[]): ValueMap =>
    Object.fromEntries(
      Object.entries(isValueMap(value) ? value : {}).filter(([key]) => localKeys.includes(key) === local),
    );
  const spec = valueAt(config, 'spec');
  return { spec: { ...pick(spec, NODE_LOCAL), network: pick(valueAt(spec, 'network'), NODE_LOCAL_NETWORK) } };
}

export function apiPort(config: ValueMap | undefined): number {
  return Number(valueAt(config, 'spec', 'api', 'port') ?? 6443);
}

export function joinPort(config: ValueMap | undefined): number {
  return Number(valueAt(config, 'spec', 'api', 'k0sApiPort') ?? 9443);
}

export function konnectivityPort(config: ValueMap | undefined): number {
  return Number(valueAt(config, 'spec', 'konnectivity', 'agentPort') ?? 8132);
}

export const FORCE_NEW_CLUSTER = ['spec', 'storage', 'etcd', 'extraArgs', 'force-new-cluster'];
export const ETCD_PEER_PORT = 2380;
export const KUBELET_PORT = 10250;
