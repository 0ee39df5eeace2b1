import { createHash } from 'node:crypto';
import { encodeData, type Manifest } from '../resources/data.js';
import {
  API_PORT,
  clientSettings,
  CONTROL_PORT,
  serverSettings,
  tokenSecretName,
  type Tunnel,
} from './settings.js';

export const TUNNEL_STACK = 'k0smotron-tunneling';
const FRP_VERSION = 'v0.61.2';

/** For the workload cluster. The client runs on any node, so a controller that is also a worker will do. */
export function tunnelClient(tunnel: Tunnel): Manifest[] {
  const place = { name: 'frpc', namespace: 'kube-system' };
  const metadata = { ...place, name: 'frpc-token' };
  const tolerations = ['control-plane', 'master'].map((role) => ({
    key: `node-role.kubernetes.io/${role}`,
    operator: 'Exists',
  }));
  return [
    { apiVersion: 'v1', kind: 'Secret', metadata, data: encodeData({ value: tunnel.token.reveal() }) },
    ...frp('frpc', place, { settings: clientSettings(tunnel), tokenSecret: metadata.name, tolerations }),
  ];
}

/** For the management cluster, where the token's Secret must be too. */
export function tunnelServer(tunnel: Tunnel): Manifest[] {
  const { name: clusterName, namespace } = tunnel.cluster;
  const place = { name: `${clusterName.replaceAll('.', '-')}-frps`, namespace };
  const ports = [
    { name: 'control', port: CONTROL_PORT, nodePort: tunnel.serverNodePort },
    { name: 'api', port: API_PORT, nodePort: tunnel.tunnelingNodePort },
  ];
  return [
    ...frp('frps', place, { settings: serverSettings(tunnel), tokenSecret: tokenSecretName(clusterName) }),
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: place,
      spec: { type: 'NodePort', selector: { app: place.name }, ports },
    },
  ];
}

function frp(
  program: 'frpc' | 'frps',
  place: { name: string; namespace: string },
  pod: { settings: string; tokenSecret: string; tolerations?: Record<string, string>[] },
): Manifest[] {
  const { settings, tokenSecret, tolerations } = pod;
  const configName = `${place.name}-config`;
  const labels = { app: place.name };
  // frp reads its settings once, so new ones need a new pod.
  const annotations = { 'k0sway.io/settings': createHash('sha256').update(settings).digest('hex') };
  const container = {
    name: program,
    image: `fatedier/${program}:${FRP_VERSION}`,
    args: ['-c', `/etc/frp/${program}.toml`],
    env: [{ name: 'FRP_TOKEN', valueFrom: { secretKeyRef: { name: tokenSecret, key: 'value' } } }],
    volumeMounts: [{ name: 'config', mountPath: '/etc/frp', readOnly: true }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const spec = {
    automountServiceAccountToken: false,
    securityContext: { runAsNonRoot: true, runAsUser: 65_532, seccompProfile: { type: 'RuntimeDefault' } },
    tolerations,
    containers: [container],
    volumes: [{ name: 'config', configMap: { name: configName } }],
  };
  return [
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...place, name: configName },
      data: { [`${program}.toml`]: settings },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: place,
      spec: {
        replicas: 1,
        selector: { matchLabels: labels },
        template: { metadata: { labels, annotations }, spec },
      },
    },
  ];
}
