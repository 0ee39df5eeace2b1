import type { Sensitive } from '@k0sway/secrets';
import type { Route } from '../kubeconfig.js';
import { httpsUrl, type WorkloadCluster } from '../resources/cluster-api.js';
import type { Tunneling } from '../resources/schema.js';

/** The server's ports inside its pod. */
export const CONTROL_PORT = 7000;
export const API_PORT = 6443;

/** With no endpoint, the proxy is asked for a name that every API certificate has. */
const FALLBACK_ENDPOINT = { host: 'kubernetes', port: API_PORT };

export interface Tunnel extends Tunneling {
  serverAddress: string;
  token: Sensitive;
  cluster: Pick<WorkloadCluster, 'name' | 'namespace' | 'endpoint'>;
}

export function tokenSecretName(clusterName: string): string {
  return `${clusterName}-frp-token`;
}

// frp fills these templates from its environment, which keeps the token out of the ConfigMaps.
const AUTHENTICATION = 'auth.token = {{ printf "%q" .Envs.FRP_TOKEN }}';

export function serverSettings({ mode }: Tunnel): string {
  const lines = [`bindPort = ${CONTROL_PORT}`, AUTHENTICATION, `allowPorts = [{ single = ${API_PORT} }]`];
  if (mode === 'proxy') lines.push(`tcpmuxHTTPConnectPort = ${API_PORT}`);
  return `${lines.join('\n')}\n`;
}

export function clientSettings({ mode, serverAddress, serverNodePort, cluster }: Tunnel): string {
  const { host } = cluster.endpoint ?? FALLBACK_ENDPOINT;
  const exposure =
    mode === 'tunnel'
      ? ['type = "tcp"', `remotePort = ${API_PORT}`]
      : ['type = "tcpmux"', 'multiplexer = "httpconnect"', `customDomains = [${tomlText(host)}]`];
  const lines = [
    `serverAddr = ${tomlText(serverAddress)}`,
    `serverPort = ${serverNodePort}`,
    AUTHENTICATION,
    'loginFailExit = false',
    '[[proxies]]',
    'name = "kube-apiserver"',
    // The kubelet gives every pod these two.
    'localIP = "{{ .Envs.KUBERNETES_SERVICE_HOST }}"',
    'localPort = {{ .Envs.KUBERNETES_SERVICE_PORT }}',
    ...exposure,
  ];
  return `${lines.join('\n')}\n`;
}

export function tunnelRoute({ mode, serverAddress, tunnelingNodePort, cluster }: Tunnel): Route {
  const entrance = httpsUrl(serverAddress, tunnelingNodePort);
  if (mode === 'tunnel') return { secretName: `${cluster.name}-tunneled-kubeconfig`, server: entrance };
  const { host, port } = cluster.endpoint ?? FALLBACK_ENDPOINT;
  return {
    secretName: `${cluster.name}-proxied-kubeconfig`,
    server: httpsUrl(host, port),
    proxyUrl: entrance.replace('https:', 'http:'),
  };
}

function tomlText(text: string): string {
  return JSON.stringify(text).replaceAll('{', '\\u007B');
}
