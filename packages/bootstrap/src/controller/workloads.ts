import { messageOf } from '@k0sway/secrets';
import { KubeConfig } from '@kubernetes/client-node';
import { kubeconfigNames, readKubeconfig } from '../kubeconfig.js';
import type { WorkloadCluster } from '../resources/cluster-api.js';
import { KubeApi } from './api.js';
import { waiting } from './context.js';

const REMEMBER_FAILURE_MS = 3000;

/** Connections to the workload clusters. One that is down costs a single attempt, however many configs wait. */
export class Workloads {
  readonly #connections = new Map<string, Promise<KubeApi>>();

  constructor(private readonly management: KubeApi) {}

  connect(cluster: WorkloadCluster): Promise<KubeApi> {
    const known = this.#connections.get(keyOf(cluster));
    if (known) return known;
    const connection = this.#open(cluster);
    this.#connections.set(keyOf(cluster), connection);
    connection.catch(() => setTimeout(() => this.forget(cluster), REMEMBER_FAILURE_MS).unref());
    return connection;
  }

  /** After a failure the kubeconfig is read again, since it may have been renewed. */
  async use<T>(cluster: WorkloadCluster, work: (api: KubeApi) => Promise<T>): Promise<T> {
    return work(await this.connect(cluster)).catch((error: unknown) => {
      this.forget(cluster);
      throw error;
    });
  }

  forget(cluster: WorkloadCluster): void {
    this.#connections.delete(keyOf(cluster));
  }

  async #open({ name, namespace }: WorkloadCluster): Promise<KubeApi> {
    let problem = `Secret "${name}-kubeconfig" was not found.`;
    for (const secretName of kubeconfigNames(name)) {
      const value = (await this.management.lookupIn(namespace)('Secret', secretName))?.get('value');
      if (!value) continue;
      const api = new KubeApi(kubeConfigOf(secretName, value.toString()), this.management.signal);
      try {
        await api.get('/version');
        return api;
      } catch (error) {
        problem = `The cluster's API does not answer by Secret "${secretName}": ${messageOf(error)}`;
      }
    }
    throw waiting(problem);
  }
}

function keyOf({ namespace, name }: WorkloadCluster): string {
  return `${namespace}/${name}`;
}

function kubeConfigOf(secretName: string, text: string): KubeConfig {
  const { cluster, user } = readKubeconfig(secretName, text);
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(
    {
      name: 'workload',
      server: cluster.server.replace(/\/$/, ''),
      caData: cluster['certificate-authority-data'],
      proxyUrl: cluster['proxy-url'],
      tlsServerName: cluster['tls-server-name'],
      skipTLSVerify: false,
    },
    {
      name: 'admin',
      certData: user['client-certificate-data'],
      keyData: user['client-key-data'],
      token: user.token,
    },
  );
  return kubeConfig;
}
