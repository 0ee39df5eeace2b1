import { setMaxListeners } from 'node:events';
import type { AddressInfo } from 'node:net';
import { K0swayError, messageOf } from '@k0sway/secrets';
import { KubeConfig } from '@kubernetes/client-node';
import { CLUSTER_API_GROUP } from '../resources/cluster-api.js';
import { GROUP } from '../resources/schema.js';
import { KubeApi } from './api.js';
import { Election } from './election.js';
import { serveHealth } from './health.js';
import type { ControllerOptions } from './options.js';
import { type ClusterApi, Provider } from './provider.js';

const DEFAULT_LEASE_MS = 15_000;

export async function run(options: ControllerOptions): Promise<void> {
  const { signal = new AbortController().signal, onEvent, leaseDurationMs = DEFAULT_LEASE_MS } = options;
  const kubeConfig = loadKubeConfig(options.kubeconfig);
  const ownNamespace = kubeConfig.getContextObject(kubeConfig.getCurrentContext())?.namespace;
  const election = new Election(new KubeApi(kubeConfig), {
    namespace: options.leaseNamespace ?? ownNamespace ?? 'default',
    durationMs: leaseDurationMs,
    signal,
    onError: (error) => onEvent?.({ type: 'problem', subject: 'Lease', message: messageOf(error) }),
  });
  let ready = false;
  const health = options.health && (await serveHealth(options.health, () => ready));
  try {
    const clusterApi = await discover(new KubeApi(kubeConfig, signal));
    ready = true;
    onEvent?.({ type: 'started', healthPort: (health?.address() as AddressInfo | undefined)?.port });
    await election.lead((leading) => {
      // Each request in flight listens to it.
      setMaxListeners(0, leading);
      return new Provider(new KubeApi(kubeConfig, leading), clusterApi, {
        ...options,
        signal: leading,
      }).run();
    });
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    health?.close().closeAllConnections();
  }
}

function loadKubeConfig(path: string | undefined): KubeConfig {
  const kubeConfig = new KubeConfig();
  const unusable = (cause: string): K0swayError =>
    new K0swayError('no-kubeconfig', `There is no usable kubeconfig: ${cause}.`, {
      kind: 'usage',
      hint: "Pass the management cluster's with --kubeconfig, or set KUBECONFIG.",
    });
  try {
    if (path) kubeConfig.loadFromFile(path);
    else kubeConfig.loadFromDefault();
  } catch (error) {
    // The parser's message goes on to quote the file.
    throw unusable(messageOf(error).replace(/\n.*/s, ''));
  }
  // With nothing to load, the client falls back on plain HTTP to this machine.
  if (!kubeConfig.getCurrentCluster()?.server.startsWith('https:'))
    throw unusable('no HTTPS server is named');
  return kubeConfig;
}

async function discover(api: KubeApi): Promise<ClusterApi> {
  const group = async (name: string, hint: string): Promise<string> => {
    const found = await api.find<{ preferredVersion: { groupVersion: string } }>(`/apis/${name}`);
    if (found) return found.preferredVersion.groupVersion;
    throw new K0swayError('missing-crds', `The management cluster does not serve ${name}.`, { hint });
  };
  await group(GROUP, 'Apply deploy/crds.yaml of @k0sway/bootstrap.');
  const apiVersion = await group(CLUSTER_API_GROUP, "Install Cluster API's core provider.");
  const { resources } = await api.get<{ resources: { kind: string }[] }>(`/apis/${apiVersion}`);
  const hasPools = resources.some(({ kind }) => kind === 'MachinePool');
  return { apiVersion, ownerKinds: hasPools ? ['Machine', 'MachinePool'] : ['Machine'] };
}
