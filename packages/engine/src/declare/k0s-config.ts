import {
  type Flags,
  isFlagOn,
  isValueMap,
  listAt,
  type Value,
  valueAt,
  type ValueMap,
  withValueAt,
} from '@k0sway/config';

export const FORCE_NEW_CLUSTER = ['spec', 'storage', 'etcd', 'extraArgs', 'force-new-cluster'];
export const ETCD_PEER_PORT = 2380;
export const KUBELET_PORT = 10250;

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

/** A running controller's configuration, as the base for a new one. */
export function withoutAddresses(config: ValueMap): ValueMap {
  const withoutApi = withValueAt(config, ['spec', 'api', 'address'], null);
  return textAt(config, 'spec', 'storage', 'etcd', 'peerAddress')
    ? withValueAt(withoutApi, ['spec', 'storage', 'etcd', 'peerAddress'], null)
    : withoutApi;
}

export function disables(flags: Flags, component: string): boolean {
  return flags['disable-components']?.join().includes(component) ?? false;
}

export function readsDynamically(flags: Flags = {}): boolean {
  return isFlagOn(flags, 'enable-dynamic-config');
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

export function podRange(config: ValueMap | undefined): string {
  return textAt(config, 'spec', 'network', 'podCIDR') ?? '10.244.0.0/16';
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
