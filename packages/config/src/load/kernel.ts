import type { NodePreparation } from '../node.js';
import type { NodeFields } from '../schema/node.js';

const MODULES = ['overlay', 'br_netfilter'];
const SYSCTLS = {
  'net.bridge.bridge-nf-call-iptables': '1',
  'net.bridge.bridge-nf-call-ip6tables': '1',
  'net.ipv4.ip_forward': '1',
  'net.ipv6.conf.all.forwarding': '1',
};

type Kernel = Pick<NodePreparation, 'kernelModules' | 'sysctls' | 'firewall'>;

/** Only a host that runs pods gets the standard modules and sysctls. A list or a map adds to them. */
export function kernelSettings(fields: NodeFields, runsPods: boolean): Kernel {
  const { manageKubelet = true, kernelModules = true, sysctls = true, firewall } = fields;
  if (!manageKubelet) return { kernelModules: [], sysctls: {}, firewall: undefined };
  const standardModules = runsPods && kernelModules ? MODULES : [];
  const ownModules = Array.isArray(kernelModules) ? kernelModules : [];
  const standardSysctls = runsPods && sysctls ? SYSCTLS : {};
  const ownSysctls = typeof sysctls === 'object' ? sysctls : {};
  return {
    kernelModules: [...new Set([...standardModules, ...ownModules])],
    sysctls: { ...standardSysctls, ...ownSysctls },
    firewall: firewall === true ? 'detect' : firewall || undefined,
  };
}
