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
import { isSensitive, reveal } from '@k0sway/secrets';

export const FORCE_NEW_CLUSTER = ['spec', 'storage', 'etcd', 'extraArgs', 'force-new-cluster'];
export const ETCD_PEER_PORT = 2380;
export const KUBELET_PORT = 10250;
export const KONNECTIVITY_PORT = 8132;
const KONNECTIVITY_ADMIN_PORT = 8133;

const NODE_LOCAL = ['api', 'storage', 'installConfig'];
const NODE_LOCAL_NETWORK = [
  'serviceCIDR',
  'clusterDomain',
  'controlPlaneLoadBalancing',
  'primaryAddressFamily',
];

export function textAt(config: Value | undefined, ...path: string[]): string | undefined {
  const value = valueAt(config, ...path);
  return ((typeof value === 'string' || isSensitive(value)) && reveal(value)) || undefined;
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

/** A gate that names no components is for them all. */
export function gatesFor(component: string, config: ValueMap | undefined): ValueMap[] {
  return listAt(config, 'spec', 'featureGates').flatMap((gate) => {
    const components = listAt(gate, 'components');
    if (components.length > 0 && !components.includes(component)) return [];
    return { name: textAt(gate, 'name'), enabled: valueAt(gate, 'enabled') === true };
  });
}

/** To state a default changes nothing, and so is no reason for a restart. */
export function unlessDefault(usual: Value, value: Value | undefined): Value | undefined {
  return value === usual ? undefined : value;
}

/** Under dynamic configuration a controller's servers still take these from its file, though the cluster has them too. */
export function readAtStartPart(config: ValueMap | undefined): ValueMap {
  const local = nodeLocalPart(config).spec as ValueMap;
  const dualStack = valueAt(config, 'spec', 'network', 'dualStack');
  const isDual = valueAt(dualStack, 'enabled') === true;
  return {
    spec: {
      ...local,
      featureGates: gatesFor('kube-apiserver', config),
      konnectivity: {
        agentPort: unlessDefault(KONNECTIVITY_PORT, konnectivityPort(config)),
        adminPort: unlessDefault(
          KONNECTIVITY_ADMIN_PORT,
          valueAt(config, 'spec', 'konnectivity', 'adminPort'),
        ),
      },
      network: { ...(local.network as ValueMap), dualStack: isDual ? dualStack : undefined },
    },
  };
}

/** Under dynamic configuration, this much of a controller's file has no place in the cluster's object. */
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
  return Number(valueAt(config, 'spec', 'konnectivity', 'agentPort') ?? KONNECTIVITY_PORT);
}
