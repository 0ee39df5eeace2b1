import { randomUUID } from 'node:crypto';
import { K0swayError, Sensitive } from '@k0sway/secrets';
import { addressesSchema, firstAddress, type WorkloadCluster } from '../resources/cluster-api.js';
import type { Tunneling } from '../resources/schema.js';
import { tunnelServer } from '../tunnel/manifests.js';
import { tokenSecretName, type Tunnel, tunnelRoute } from '../tunnel/settings.js';
import { type Context, ownedBy } from './context.js';
import { ensureKubeconfig, ensureSecret } from './credentials.js';

/** Sets up the management cluster's end of the tunnel, and the kubeconfig that goes through it. */
export async function ensureTunnel(
  context: Context,
  cluster: WorkloadCluster,
  tunneling: Tunneling,
): Promise<Tunnel> {
  const serverAddress = tunneling.serverAddress || (await nodeAddress(context));
  const secretName = tokenSecretName(cluster.name);
  const data = await ensureSecret(context, cluster, secretName, () => ({ value: randomUUID() }));
  const value = data.get('value');
  if (!value?.length) throw incomplete(`Secret "${secretName}" has no key "value".`);
  const tunnel = { ...tunneling, serverAddress, cluster, token: new Sensitive(value.toString()) };
  for (const object of tunnelServer(tunnel)) {
    await context.api.apply({ ...object, metadata: { ...object.metadata, ...ownedBy(context, cluster) } });
  }
  await ensureKubeconfig(context, cluster, tunnelRoute(tunnel));
  return tunnel;
}

async function nodeAddress({ api }: Context): Promise<string> {
  const { items } = await api.get<{ items: { status?: { addresses?: unknown } }[] }>(
    '/api/v1/nodes?limit=100',
  );
  const addresses = items.flatMap(({ status }) => addressesSchema.parse(status?.addresses));
  const address = firstAddress(addresses, ['ExternalIP', 'InternalIP']);
  if (address) return address;
  throw incomplete('No node of the management cluster has an address. Set spec.tunneling.serverAddress.');
}

function incomplete(message: string): K0swayError {
  return new K0swayError('incomplete-tunnel', message);
}
