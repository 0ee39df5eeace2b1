import { type Cluster, isController } from '@k0sway/config';
import type { MaybeSensitive } from '@k0sway/secrets';
import { NODE_PATHS } from '../artifacts/node-paths.js';
import { scriptText } from '../host/scripts.js';
import { assignments } from '../host/variables.js';
import { nodeKubeconfig } from './credentials.js';
import type { Target } from './declaration.js';

// The systemd services that we add to a host, and the files that they read.

/** The text of each file, by its path. */
export type Texts = Record<string, MaybeSensitive>;

export interface ProxySetting {
  podRange: string;
  /** The API's URL for the host, and the path of its CA there. Absent while they are not known. */
  api?: { server: string; caPath: string };
}

/** firewalld and ufw remember their rules. The other two get ours again after their own have been loaded. */
export function firewallTexts({ firewall }: Target): Texts {
  if (firewall?.backend !== 'iptables' && firewall?.backend !== 'nftables') return {};
  const inputs = assignments({ FIREWALL: firewall.backend, RULES: firewall.rules.join(' ') });
  const loaders = 'nftables.service iptables.service ip6tables.service netfilter-persistent.service';
  const command = `/bin/sh ${NODE_PATHS.firewallScript}`;
  return {
    [NODE_PATHS.firewallScript]: inputs + lines(scriptText('firewall')),
    [NODE_PATHS.firewallUnit]: unitText({
      Unit: {
        Description: 'Firewall rules for k0s',
        After: loaders,
        PartOf: loaders,
        ReloadPropagatedFrom: loaders,
        Before: 'k0scontroller.service k0sworker.service',
      },
      Service: { Type: 'oneshot', RemainAfterExit: 'yes', ExecStart: command, ExecReload: command },
      Install: { WantedBy: 'multi-user.target' },
    }),
  };
}

export function proxyTexts({ host, nodeName }: Target, { api, podRange }: ProxySetting): Texts {
  const proxy = host.node?.proxy;
  if (!proxy || !api) return {};
  const command = [
    NODE_PATHS.proxy,
    `--kubeconfig=${NODE_PATHS.proxyKubeconfig}`,
    `--cluster-cidr=${podRange}`,
    `--hostname-override=${nodeName}`,
    // The node's connection tracking is left as it is; `sysctls` can size it.
    '--conntrack-max-per-core=0',
  ];
  const cluster = { server: api.server, 'certificate-authority': api.caPath };
  return {
    [NODE_PATHS.proxyKubeconfig]: nodeKubeconfig(cluster, proxy),
    [NODE_PATHS.proxyUnit]: unitText({
      Unit: {
        Description: 'Kubernetes network proxy',
        After: 'network-online.target',
        Wants: 'network-online.target',
        StartLimitIntervalSec: '0',
      },
      Service: { ExecStart: command.join(' '), Restart: 'always', RestartSec: '2' },
      Install: { WantedBy: 'multi-user.target' },
    }),
  };
}

export function backupTexts({ host, install }: Target, backups: Cluster['backups']): Texts {
  if (!backups || !isController(host.role)) return {};
  const { binary, dataDir } = install.paths;
  const inputs = assignments({ BINARY: binary, DATA_DIR: dataDir, PREFIX: 'scheduled', KEEP: backups.keep });
  const description = { Description: 'Backup of the k0s cluster' };
  return {
    [NODE_PATHS.backupScript]: inputs + lines(scriptText('keep-backup')),
    [NODE_PATHS.backupUnit]: unitText({
      Unit: description,
      Service: { Type: 'oneshot', ExecStart: `/bin/sh ${NODE_PATHS.backupScript}` },
    }),
    [NODE_PATHS.backupTimer]: unitText({
      Unit: description,
      Timer: { OnCalendar: backups.schedule, Persistent: 'true' },
      Install: { WantedBy: 'timers.target' },
    }),
  };
}

export function lines(...parts: readonly string[]): string {
  return parts.map((part) => `${part}\n`).join('');
}

function unitText(sections: Record<string, Record<string, string>>): string {
  const parts = Object.entries(sections).flatMap(([section, settings]) => [
    `[${section}]`,
    ...Object.entries(settings).map(([name, value]) => `${name}=${value}`),
  ]);
  return lines(...parts);
}
