import { once } from 'node:events';
import { connect } from 'node:tls';
import { valueAt, type ValueMap } from '@k0sway/config';
import { httpsUrl, type Owner } from '../resources/cluster-api.js';
import type { ApiObject } from './api.js';
import { type Context, isReady, type Member, ownedBy, waiting } from './context.js';
import { corePath } from './paths.js';

const JOIN_PORT = 9443;
const PROBE_MS = 1000;

/**
 * Whether this controller starts the cluster. The oldest may ask to, and a ConfigMap settles it, so that
 * machines which appear together, or a replacement of the first, never make a second cluster.
 */
export async function isFounder(context: Context, member: Member): Promise<boolean> {
  const { api, configs } = context;
  const { object, owner, cluster } = member;
  const configNamed = (name = ''): ApiObject | undefined =>
    configs.K0sControllerConfig.get(cluster.namespace, name);
  const machines = controllerMachines(context, member);
  const others = machines.filter(({ name }) => name !== owner.name);
  if (cluster.initialized || others.some(({ config }) => isReady(configNamed(config?.name)))) return false;

  const metadata = { name: `${cluster.name}-k0s-founder`, namespace: cluster.namespace };
  const path = corePath('ConfigMap', metadata.namespace, metadata.name);
  const data = { config: object.metadata.name };
  if (machines.find(({ deleting }) => !deleting)?.name !== owner.name) {
    return (await api.find(path))?.data?.config === data.config;
  }
  const claim = await api.findOrCreate(path, () => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { ...metadata, ...ownedBy(context, cluster) },
    data,
  }));
  if (configNamed(claim.data?.config)) return claim.data?.config === data.config;
  // The founder was deleted before it got anywhere.
  await api.patch(path, { metadata: { resourceVersion: claim.metadata.resourceVersion }, data });
  return true;
}

/** The endpoint where it passes the join API on, else another controller. */
export async function joinServer(
  context: Context,
  member: Member,
  ca: string,
  k0s?: ValueMap,
): Promise<string> {
  const { owner, cluster } = member;
  const port = Number(valueAt(k0s, 'spec', 'api', 'k0sApiPort')) || JOIN_PORT;
  if (await answers(cluster.endpoint.host, port, ca)) return httpsUrl(cluster.endpoint.host, port);
  const peer = controllerMachines(context, member).find(
    ({ name, deleting, provisioned, address }) => name !== owner.name && !deleting && provisioned && address,
  );
  if (peer?.address) return httpsUrl(peer.address, port);
  throw waiting(`Port ${port} of the endpoint does not answer, and no other controller has an address.`);
}

/** Oldest first. */
function controllerMachines({ owners }: Context, { cluster }: Member): Owner[] {
  return owners.Machine.all()
    .filter(({ namespace, clusterName }) => namespace === cluster.namespace && clusterName === cluster.name)
    .filter(({ config }) => config?.kind === 'K0sControllerConfig')
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt) || a.name.localeCompare(b.name));
}

async function answers(host: string, port: number, ca: string): Promise<boolean> {
  const socket = connect({ host, port, ca });
  try {
    await once(socket, 'secureConnect', { signal: AbortSignal.timeout(PROBE_MS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
