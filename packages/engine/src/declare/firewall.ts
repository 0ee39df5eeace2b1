import {
  type Firewall,
  isController,
  runsPods,
  usesInternalEtcd,
  valueAt,
  type ValueMap,
} from '@k0sway/config';
import type { Target } from './declaration.js';
import {
  apiPort,
  disables,
  ETCD_PEER_PORT,
  joinPort,
  konnectivityPort,
  KUBELET_PORT,
  podRange,
  textAt,
} from './k0s-config.js';

export interface WantedFirewall {
  backend: Firewall;
  /** In the words of `scripts/lib/firewall.sh`. */
  rules: readonly string[];
}

const BGP = '179/tcp';
const WIREGUARD = '51820/udp';
const IP_IN_IP = 'protocol=4';
const VRRP = 'protocol=112';

/** The ports on which other hosts will reach this one. */
export function servedPorts({ host, config, install }: Target): number[] {
  if (!isController(host.role)) return [KUBELET_PORT];
  const ports = [apiPort(config)];
  if (host.role !== 'single') {
    ports.push(joinPort(config));
    if (!disables(install.flags, 'konnectivity-server')) ports.push(konnectivityPort(config));
  }
  if (usesInternalEtcd(config, host.role)) ports.push(ETCD_PEER_PORT);
  if (runsPods(host.role)) ports.push(KUBELET_PORT);
  return ports;
}

export function wantedFirewall(target: Target, config: ValueMap | undefined): WantedFirewall | undefined {
  const { host, facts } = target;
  const backend = host.node?.firewall && facts.node.firewall;
  if (!backend) return undefined;
  const rules = servedPorts(target).map((port) => `${port}/tcp`);
  const balanced = valueAt(config, 'spec', 'network', 'controlPlaneLoadBalancing', 'enabled') === true;
  if (isController(host.role) && balanced) rules.push(VRRP, '6444/tcp');
  if (runsPods(host.role)) {
    rules.push(...providerRules(config), ...clusterRanges(config).map((range) => `from=${range}`));
    if (backend === 'firewalld') rules.push('masquerade');
  }
  // ufw has no word for IP in IP.
  return { backend, rules: rules.filter((rule) => backend !== 'ufw' || rule !== IP_IN_IP) };
}

function providerRules(config: ValueMap | undefined): string[] {
  const network = valueAt(config, 'spec', 'network');
  const calico = valueAt(network, 'calico');
  const provider = textAt(network, 'provider') ?? 'kuberouter';
  if (provider === 'custom') return [];
  const vxlan = provider === 'calico' && (textAt(calico, 'mode') ?? 'vxlan') === 'vxlan';
  const vxlanPort = Number(valueAt(calico, 'vxlanPort') ?? 4789);
  const rules = vxlan ? [`${vxlanPort}/udp`] : [BGP, IP_IN_IP];
  return valueAt(calico, 'wireguard') === true ? [...rules, WIREGUARD] : rules;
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
