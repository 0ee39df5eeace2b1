import { randomUUID } from 'node:crypto';
import type { ValueMap } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { adminKubeconfig } from '../kubeconfig.js';
import { readAuthorities } from '../pki.js';
import { clusterSecret, type DataLookup } from '../resources/data.js';
import { tunnelServer } from '../tunnel/manifests.js';
import { statedTunnel } from '../tunnel/offline.js';
import { tokenSecretName, type Tunnel, tunnelRoute } from '../tunnel/settings.js';
import type { Subject } from './subjects.js';

/** Only the founder may make up the token: every controller has to deploy the same client. */
export function tunnelOf(subject: Subject, lookup: DataLookup, joins: boolean): Promise<Tunnel | undefined> {
  const { config, clusterName: name = 'k0s' } = subject;
  const cluster = subject.cluster ?? { name, namespace: config.metadata.namespace };
  return statedTunnel(config, cluster, lookup, joins ? undefined : new Sensitive(randomUUID()));
}

/** The kubeconfig is among them when the cluster's CA is at hand. */
export async function serverObjects(tunnel: Tunnel, lookup: DataLookup): Promise<ValueMap[]> {
  const { cluster, token } = tunnel;
  const objects = [
    clusterSecret(cluster, tokenSecretName(cluster.name), { value: token.reveal() }),
    ...tunnelServer(tunnel),
  ];
  const { ca } = await readAuthorities(cluster.name, lookup);
  if (!ca) return objects;
  const route = tunnelRoute(tunnel);
  const kubeconfig = await adminKubeconfig(cluster.name, ca, route);
  return [...objects, clusterSecret(cluster, route.secretName, { value: kubeconfig.reveal() })];
}
