import {
  type Cluster,
  type Credentials,
  isController,
  type NodePreparation,
  writeYaml,
} from '@k0sway/config';
import { type MaybeSensitive, reveal, Sensitive } from '@k0sway/secrets';
import { posix } from 'node:path';
import type { WantedFile } from '../artifacts/resolve.js';
import { sha256 } from '../digest.js';
import { scriptText } from '../host/scripts.js';
import { assignments } from '../host/variables.js';
import type { Target } from './declaration.js';
import { NODE_PATHS } from './node-paths.js';

type Prepared = Pick<Target, 'host' | 'install' | 'nodeName' | 'firewall' | 'podSubnet'>;
type Texts = [path: string, text: MaybeSensitive][];

export interface Surroundings {
  backups: Cluster['backups'];
  podRange: string;
  /** The API's URL for the host, and the path of its CA there. Absent while they are not known. */
  api?: { server: string; caPath: string };
}

/** The text files that stand for the host's `node` block and the backup schedule. */
export function nodeFiles(target: Prepared, surroundings: Surroundings): WantedFile[] {
  const { node, role } = target.host;
  const texts = [
    ...(node
      ? [
          ...kernelTexts(node),
          ...firewallTexts(target),
          ...cniTexts(target),
          ...proxyTexts(target, surroundings),
        ]
      : []),
    ...(node?.crictl ? ([[NODE_PATHS.crictlConfig, crictlConfig(target)]] as Texts) : []),
    ...(surroundings.backups && isController(role) ? backupTexts(target, surroundings.backups) : []),
  ];
  return texts.map(([destination, data]) => ({
    destination,
    mode: typeof data === 'string' ? 0o644 : 0o600,
    directoryMode: 0o755,
    restart: false,
    artifact: {
      name: posix.basename(destination),
      origin: { from: 'data', data },
      sha256: sha256(reveal(data)),
      public: false,
    },
  }));
}

function lines(...parts: readonly string[]): string {
  return parts.map((part) => `${part}\n`).join('');
}

function kernelTexts({ kernelModules, sysctls }: NodePreparation): Texts {
  const settings = Object.entries(sysctls).map(([name, value]) => `${name} = ${value}`);
  const texts: Texts = [
    [NODE_PATHS.modules, lines(...kernelModules)],
    [NODE_PATHS.sysctls, lines(...settings.sort())],
  ];
  return texts.filter(([, text]) => text !== '');
}

/** firewalld and ufw remember their rules. The other two get ours again after their own have been loaded. */
function firewallTexts({ firewall }: Prepared): Texts {
  if (firewall?.backend !== 'iptables' && firewall?.backend !== 'nftables') return [];
  const loaders = 'nftables.service iptables.service ip6tables.service netfilter-persistent.service';
  const command = `/bin/sh ${NODE_PATHS.firewallScript}`;
  const unit = lines(
    ...[
      '[Unit]',
      'Description=Firewall rules for k0s',
      `After=${loaders}`,
      `PartOf=${loaders}`,
      `ReloadPropagatedFrom=${loaders}`,
    ],
    ...['Before=k0scontroller.service k0sworker.service', '[Service]', 'Type=oneshot', 'RemainAfterExit=yes'],
    ...[`ExecStart=${command}`, `ExecReload=${command}`, '[Install]', 'WantedBy=multi-user.target'],
  );
  const script =
    assignments({ FIREWALL: firewall.backend, RULES: firewall.rules.join(' ') }) +
    lines(scriptText('firewall'));
  return [
    [NODE_PATHS.firewallScript, script],
    [NODE_PATHS.firewallUnit, unit],
  ];
}

function crictlConfig({ install }: Prepared): string {
  const socket =
    install.flags['cri-socket']?.at(-1)?.replace(/^remote:/, '') ?? 'unix:///run/k0s/containerd.sock';
  return writeYaml({ 'runtime-endpoint': socket, 'image-endpoint': socket });
}

function cniTexts({ podSubnet }: Prepared): Texts {
  if (!podSubnet) return [];
  const ipam = { type: 'host-local', ranges: [[{ subnet: podSubnet }]], routes: [{ dst: '0.0.0.0/0' }] };
  const bridge = {
    name: 'bridge',
    type: 'bridge',
    bridge: 'cnio0',
    isGateway: true,
    ipMasq: true,
    hairpinMode: true,
    ipam,
  };
  const text = (network: object): string =>
    lines(JSON.stringify({ cniVersion: '0.4.0', ...network }, null, 2));
  return [
    [NODE_PATHS.cniBridge, text(bridge)],
    [NODE_PATHS.cniLoopback, text({ name: 'lo', type: 'loopback' })],
  ];
}

/** Certificates stay where they are on the host, and are named by path. */
export function nodeKubeconfig(cluster: Record<string, string>, credentials: Credentials): Sensitive {
  const user =
    credentials.auth === 'cert'
      ? { 'client-certificate': credentials.cert, 'client-key': credentials.key }
      : { token: credentials.token };
  return new Sensitive(
    writeYaml({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'k0s', cluster }],
      users: [{ name: 'node', user }],
      contexts: [{ name: 'k0s', context: { cluster: 'k0s', user: 'node' } }],
      'current-context': 'k0s',
    }),
  );
}

function proxyTexts({ host, nodeName }: Prepared, { api, podRange }: Surroundings): Texts {
  const proxy = host.node?.proxy;
  if (!proxy || !api) return [];
  // The node's connection tracking is left as it is; `sysctls` can size it.
  const flags = [
    `--kubeconfig=${NODE_PATHS.proxyKubeconfig}`,
    `--cluster-cidr=${podRange}`,
    `--hostname-override=${nodeName}`,
    '--conntrack-max-per-core=0',
  ];
  const unit = lines(
    ...[
      '[Unit]',
      'Description=Kubernetes network proxy',
      'After=network-online.target',
      'Wants=network-online.target',
      'StartLimitIntervalSec=0',
    ],
    ...['[Service]', `ExecStart=${NODE_PATHS.proxy} ${flags.join(' ')}`, 'Restart=always', 'RestartSec=2'],
    ...['[Install]', 'WantedBy=multi-user.target'],
  );
  return [
    [
      NODE_PATHS.proxyKubeconfig,
      nodeKubeconfig({ server: api.server, 'certificate-authority': api.caPath }, proxy),
    ],
    [NODE_PATHS.proxyUnit, unit],
  ];
}

function backupTexts(
  { install: { paths } }: Prepared,
  { schedule, keep }: NonNullable<Cluster['backups']>,
): Texts {
  const inputs = assignments({
    BINARY: paths.binary,
    DATA_DIR: paths.dataDir,
    PREFIX: 'scheduled',
    KEEP: keep,
  });
  const description = 'Description=Backup of the k0s cluster';
  return [
    [NODE_PATHS.backupScript, inputs + lines(scriptText('keep-backup'))],
    [
      NODE_PATHS.backupUnit,
      lines(
        '[Unit]',
        description,
        '[Service]',
        'Type=oneshot',
        `ExecStart=/bin/sh ${NODE_PATHS.backupScript}`,
      ),
    ],
    [
      NODE_PATHS.backupTimer,
      lines(
        '[Unit]',
        description,
        '[Timer]',
        `OnCalendar=${schedule}`,
        'Persistent=true',
        '[Install]',
        'WantedBy=timers.target',
      ),
    ],
  ];
}
