import type { HostStatus, Status } from '@k0sway/engine';
import { type Block, formatBytes, type Span, toned } from '../text.js';

const HOUR_MS = 3_600_000;

const NONE = '-';

export function statusView(status: Status): Block[] {
  const { hosts, etcdMembers, releases } = status;
  const blocks: Block[] = [
    {
      head: ['host', 'role', 'state', 'version', 'service', 'node', 'config', 'stacks'],
      rows: hosts.map(hostRow),
    },
  ];
  if (hosts.some(({ certificatesExpireAt }) => certificatesExpireAt)) {
    const rows = hosts.map((host) => upkeepRow(host, Date.parse(status.observedAt)));
    blocks.push('', { head: ['host', 'certificates until', 'CA until', 'etcd', 'last backup'], rows });
  }
  if (releases.length > 0) {
    const rows = releases.map(releaseRow);
    blocks.push('', { head: ['release', 'namespace', 'version', 'revision', 'state'], rows });
  }
  blocks.push('', `Cluster: ${status.cluster}`);
  if (etcdMembers?.length) blocks.push(`etcd members: ${etcdMembers.length}`);
  blocks.push(`Kubeconfig: ${status.kubeconfigRecorded ? 'recorded' : 'not recorded'}`);
  return [...blocks, ...hosts.flatMap(errorLine)];
}

function errorLine({ name, error }: HostStatus): Span[] {
  if (!error) return [];
  return [toned('red', error.message.startsWith(name) ? error.message : `${name}: ${error.message}`)];
}

function releaseRow(release: Status['releases'][number]): Span[] {
  const { name, namespace = NONE, version = NONE, revision = NONE, problem } = release;
  const state = problem ? toned('red', problem) : toned('green', 'reconciled');
  return [name, namespace, version, String(revision), state];
}

function upkeepRow(
  { name, certificatesExpireAt, caExpiresAt, etcd, lastBackupAt }: HostStatus,
  now: number,
): Span[] {
  const expiry = (time: string | undefined): Span => {
    if (!time) return NONE;
    return Date.parse(time) - now < 30 * 24 * HOUR_MS ? toned('red', time.slice(0, 10)) : time.slice(0, 10);
  };
  const size = etcd
    ? `${formatBytes(etcd.sizeBytes)}, ${Math.round((100 * etcd.sizeBytes) / etcd.quotaBytes)}% of quota`
    : NONE;
  return [
    name,
    expiry(certificatesExpireAt),
    expiry(caExpiresAt),
    etcd?.alarms.length ? toned('red', `${size}, alarm ${etcd.alarms.join()}`) : size,
    lastBackupAt ? `${Math.max(0, Math.floor((now - Date.parse(lastBackupAt)) / HOUR_MS))} h ago` : NONE,
  ];
}

function hostRow(host: HostStatus): Span[] {
  const { name, role, state, error, version, service, node, configSha256, stacks } = host;
  return [
    name,
    role,
    error ? toned('red', state) : state,
    version ?? NONE,
    serviceCell(service),
    nodeCell(node),
    configSha256?.slice(0, 12) ?? NONE,
    Object.keys(stacks ?? {}).join(',') || NONE,
  ];
}

function serviceCell(service: HostStatus['service']): Span {
  if (!service) return NONE;
  return toned(service === 'running' ? 'green' : 'yellow', service);
}

function nodeCell(node: HostStatus['node']): Span {
  if (!node) return NONE;
  const cordon = node.cordoned ? ',cordoned' : '';
  return node.ready ? toned('green', `Ready${cordon}`) : toned('red', `NotReady${cordon}`);
}
