import type { HostStatus, Status } from '@k0sway/engine';
import { type Block, formatBytes, type Span, toned } from '../text.js';

const HOUR_MS = 3_600_000;

const NONE = '-';

export function statusView({
  cluster,
  hosts,
  etcdMembers,
  releases,
  kubeconfigRecorded,
  observedAt,
}: Status): Block[] {
  const releaseRows = releases.map(({ name, namespace = NONE, version = NONE, revision = NONE, problem }) => [
    name,
    namespace,
    version,
    String(revision),
    problem ? toned('red', problem) : toned('green', 'reconciled'),
  ]);
  return [
    {
      head: ['host', 'role', 'state', 'version', 'service', 'node', 'config', 'stacks'],
      rows: hosts.map(hostRow),
    },
    ...(hosts.some(({ certificatesExpireAt }) => certificatesExpireAt)
      ? [
          '',
          {
            head: ['host', 'certificates until', 'CA until', 'etcd', 'last backup'],
            rows: hosts.map((host) => upkeepRow(host, Date.parse(observedAt))),
          },
        ]
      : []),
    ...(releases.length > 0
      ? ['', { head: ['release', 'namespace', 'version', 'revision', 'state'], rows: releaseRows }]
      : []),
    '',
    `Cluster: ${cluster}`,
    ...(etcdMembers?.length ? [`etcd members: ${etcdMembers.length}`] : []),
    `Kubeconfig: ${kubeconfigRecorded ? 'recorded' : 'not recorded'}`,
    ...hosts.flatMap(({ name, error }) =>
      error
        ? [toned('red', error.message.startsWith(name) ? error.message : `${name}: ${error.message}`)]
        : [],
    ),
  ];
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

function hostRow({
  name,
  role,
  state,
  error,
  version,
  service,
  node,
  configSha256,
  stacks,
}: HostStatus): Span[] {
  return [
    name,
    role,
    error ? toned('red', state) : state,
    version ?? NONE,
    service ? toned(service === 'running' ? 'green' : 'yellow', service) : NONE,
    node
      ? toned(
          node.ready ? 'green' : 'red',
          `${node.ready ? 'Ready' : 'NotReady'}${node.cordoned ? ',cordoned' : ''}`,
        )
      : NONE,
    configSha256?.slice(0, 12) ?? NONE,
    Object.keys(stacks ?? {}).join(',') || NONE,
  ];
}
