import { posix } from 'node:path';
import { type Cluster, type Host, isController } from '@k0sway/config';

const UNIT_DIRECTORY = '/etc/systemd/system';
export const CNI_PLUGINS = ['bridge', 'host-local', 'loopback'];

/** Files that stand for a `node` block or a backup schedule, and go again with it. */
export const NODE_PATHS = {
  modules: '/etc/modules-load.d/k0sway.conf',
  sysctls: '/etc/sysctl.d/90-k0sway.conf',
  firewallScript: '/var/lib/k0sway/firewall.sh',
  firewallUnit: `${UNIT_DIRECTORY}/k0sway-firewall.service`,
  crictl: '/usr/local/bin/crictl',
  crictlConfig: '/etc/crictl.yaml',
  cniBridge: '/etc/cni/net.d/10-bridge.conf',
  cniLoopback: '/etc/cni/net.d/99-loopback.conf',
  proxy: '/usr/local/bin/kube-proxy',
  proxyKubeconfig: '/var/lib/k0sway/kube-proxy.conf',
  proxyUnit: `${UNIT_DIRECTORY}/k0sway-kube-proxy.service`,
  backupScript: '/var/lib/k0sway/backup.sh',
  backupUnit: `${UNIT_DIRECTORY}/k0sway-backup.service`,
  backupTimer: `${UNIT_DIRECTORY}/k0sway-backup.timer`,
} as const;

export function cniPluginPath(name: string): string {
  return `/opt/cni/bin/${name}`;
}

/** Every such file that the host may need. */
export function nodePaths({ backups }: Cluster, { node, role }: Host): string[] {
  const paths = NODE_PATHS;
  return [
    ...(node ? [paths.modules, paths.sysctls] : []),
    ...(node?.firewall ? [paths.firewallScript, paths.firewallUnit] : []),
    ...(node?.crictl ? [paths.crictl, paths.crictlConfig] : []),
    ...(node?.simpleCni ? [paths.cniBridge, paths.cniLoopback, ...CNI_PLUGINS.map(cniPluginPath)] : []),
    ...(node?.proxy ? [paths.proxy, paths.proxyKubeconfig, paths.proxyUnit] : []),
    ...(backups && isController(role) ? [paths.backupScript, paths.backupUnit, paths.backupTimer] : []),
  ];
}

/** The units among the files that are to be enabled and active, each with the files whose change restarts it. */
export function unitsAmong(paths: readonly string[]): Map<string, readonly string[]> {
  const { firewallUnit, proxyUnit, proxy, proxyKubeconfig, backupTimer } = NODE_PATHS;
  const units = [[firewallUnit], [proxyUnit, proxy, proxyKubeconfig], [backupTimer]] as const;
  const present = units.filter(([unit]) => paths.includes(unit));
  return new Map(present.map((files) => [posix.basename(files[0]), files]));
}

/** Where the setting is under /proc/sys. */
export function sysctlPath(name: string): string {
  return name.replaceAll('.', '/');
}
