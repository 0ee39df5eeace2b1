import type { HostStatus, Status } from '@k0sway/engine';
import { type Block, type Span, toned } from '../text.js';

const NONE = '-';

export function statusView({ cluster, hosts, etcdMembers, releases, kubeconfigRecorded }: Status): Block[] {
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
