import { resolve } from 'node:path';
import type { Arguments } from '../arguments.js';

const COMMON_FLAGS = `cri-socket data-dir debug enable-cloud-provider env force ignore-pre-flight-checks iptables-mode
  kubelet-extra-args kubelet-root-dir labels logging profile status-socket taints token-file verbose`;
const CONTROLLER_FLAGS = `config disable-components enable-dynamic-config enable-k0s-cloud-provider
  enable-metrics-scraper enable-worker feature-gates k0s-cloud-provider-port k0s-cloud-provider-update-frequency
  kube-controller-manager-extra-args no-taints single`;
const LIST_FLAGS = ['disable-components', 'feature-gates', 'labels', 'logging', 'taints'];
const PATH_FLAGS = ['config', 'data-dir', 'kubelet-root-dir', 'token-file'];
const DESCRIPTION = 'k0s - Zero Friction Kubernetes';

export interface Service {
  binary: string;
  args: string[];
  environment: string[];
}

/** The service's arguments as `k0s install` writes them: sorted, each once, each with a value. */
export function serviceArguments(role: string, args: Arguments): string[] {
  const known = `${COMMON_FLAGS} ${role === 'controller' ? CONTROLLER_FLAGS : ''}`.split(/\s+/);
  const flags = [...args.flags.keys()].sort().flatMap((name) => {
    if (!known.includes(name)) throw new Error(`unknown flag: --${name}`);
    if (name === 'env' || name === 'force') return [];
    const values = name === 'labels' ? args.list(name).sort() : args.list(name);
    const value = LIST_FLAGS.includes(name) ? values.join() : (args.value(name) ?? '');
    return `--${name}=${PATH_FLAGS.includes(name) ? resolve(value) : value}`;
  });
  return [role, ...flags];
}

function escapeSpaces(word: string): string {
  return word.replaceAll(' ', '\\x20');
}

export function systemdUnit({ binary, args, environment }: Service): string {
  return `[Unit]
Description=${DESCRIPTION}
Documentation=https://docs.k0sproject.io
ConditionFileIsExecutable=${escapeSpaces(binary)}

After=network-online.target
Wants=network-online.target

[Service]
StartLimitInterval=5
StartLimitBurst=10
ExecStart=${[binary, ...args].map(escapeSpaces).join(' ')}
${environment.map((pair) => `Environment="${pair}"\n`).join('')}
RestartSec=10
Delegate=yes
KillMode=process
LimitCORE=infinity
TasksMax=infinity
TimeoutStartSec=0
LimitNOFILE=999999
Restart=always

[Install]
WantedBy=multi-user.target
`;
}

export function openRcScript({ binary, args, environment }: Service): string {
  return `#!/sbin/openrc-run
${environment.map((pair) => `export ${pair}\n`).join('')}supervisor=supervise-daemon
description="${DESCRIPTION}"
command=${escapeSpaces(binary)}
command_args="${args.map((word) => `'${word}' `).join('')}"
name=$(basename $(readlink -f $command))
supervise_daemon_args="--stdout /var/log/\${name}.log --stderr /var/log/\${name}.err"

depend() {
\tneed cgroups
\tneed net
}
`;
}
