import {
  type Firewall,
  isController,
  runsPods,
  usesInternalEtcd,
  valueAt,
  type ValueMap,
} from '@k0sway/config';
import type { Target } from './declaration.js';
import { apiPort, ETCD_PEER_PORT, joinPort, konnectivityPort, KUBELET_PORT, textAt } from './k0s-config.js';

export interface WantedFirewall {
  backend: Firewall;
  /** In the words of `scripts/lib/firewall.sh`. */
  rules: readonly string[];
}

type Serving = Pick<Target, 'host' | 'config' | 'install'>;

const IP_IN_IP = 'protocol=4';
const VRRP = 'protocol=112';

/** The ports on which other hosts will reach this one. */
export function servedPorts({ host, config, install }: Serving): number[] {
  if (!isController(host.role)) return [KUBELET_PORT];
  const several = host.role !== 'single';
  const konnectivity =
    several && !install.flags['disable-components']?.join().includes('konnectivity-server');
  return [
    apiPort(config),
    ...(several ? [joinPort(config)] : []),
    ...(konnectivity ? [konnectivityPort(config)] : []),
    ...(usesInternalEtcd(config, host.role) ? [ETCD_PEER_PORT] : []),
    ...(runsPods(host.role) ? [KUBELET_PORT] : []),
  ];
}

export function podRange(config: ValueMap | undefined): string {
  return textAt(config, 'spec', 'network', 'podCIDR') ?? '10.244.0.0/16';
}

export function wantedFirewall(
  target: Serving & Pick<Target, 'facts'>,
  config: ValueMap | undefined,
): WantedFirewall | undefined {
  const { host, facts } = target;
  const backend = host.node?.firewall && facts.node.firewall;
  if (!backend) return undefined;
  const network = valueAt(config, 'spec', 'network');
  const balances =
    isController(host.role) && valueAt(network, 'controlPlaneLoadBalancing', 'enabled') === true;
  const rules = [
    ...servedPorts(target).map((port) => `${port}/tcp`),
    ...(balances ? [VRRP, '6444/tcp'] : []),
    ...(runsPods(host.role)
      ? [...providerRules(config), ...clusterRanges(config).map((range) => `from=${range}`)]
      : []),
    ...(runsPods(host.role) && backend === 'firewalld' ? ['masquerade'] : []),
  ];
  // ufw has no word for IP in IP.
  return { backend, rules: rules.filter((rule) => backend !== 'ufw' || rule !== IP_IN_IP) };
}

function providerRules(config: ValueMap | undefined): string[] {
  const network = valueAt(config, 'spec', 'network');
  const calico = valueAt(network, 'calico');
  const provider = textAt(network, 'provider') ?? 'kuberouter';
  if (provider === 'custom') return [];
  const vxlan = provider === 'calico' && (textAt(calico, 'mode') ?? 'vxlan') === 'vxlan';
  return [
    ...(vxlan ? [`${Number(valueAt(calico, 'vxlanPort') ?? 4789)}/udp`] : ['179/tcp', IP_IN_IP]),
    ...(valueAt(calico, 'wireguard') === true ? ['51820/udp'] : []),
  ];
}

function clusterRanges(config: ValueMap | undefined): string[] {
  const network = valueAt(config, 'spec', 'network');
  const six = valueAt(network, 'dualStack', 'enabled') === true ? ['IPv6podCIDR', 'IPv6serviceCIDR'] : [];
  const ranges = [
    podRange(config),
    textAt(network, 'serviceCIDR') ?? '10.96.0.0/12',
    ...six.flatMap((key) => textAt(network, 'dualStack', key) ?? []),
  ];
  return ranges.filter((range) => /^[\da-f.:]+\/\d+$/i.test(range));
}
