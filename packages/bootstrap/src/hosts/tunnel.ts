import { type Cluster, type KubernetesObject, listAt, type Stack, withValueAt } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { yamlStream } from '../resources/data.js';
import { tunnelClient, TUNNEL_STACK } from '../tunnel/manifests.js';
import type { Tunnel } from '../tunnel/settings.js';

/** The client becomes a stack, which the engine keeps alike on all controllers. */
export function withTunnel(cluster: Cluster, tunnel: Tunnel): Cluster {
  const manifests = tunnelClient(tunnel);
  const objects = manifests.map((body): KubernetesObject => ({
    apiVersion: body.apiVersion,
    kind: body.kind,
    ...body.metadata,
    body: new Sensitive(body),
  }));
  const content = new Sensitive(yamlStream(manifests));
  const stack: Stack = {
    name: TUNNEL_STACK,
    files: [{ name: 'manifest.yaml', content, objects }],
    after: [],
    release: false,
  };
  const path = ['spec', 'api', 'sans'];
  const config = withValueAt(cluster.k0s.config, path, [
    ...listAt(cluster.k0s.config, ...path),
    tunnel.serverAddress,
  ]);
  return {
    ...cluster,
    k0s: { ...cluster.k0s, config },
    stacks: [...cluster.stacks, stack],
    secrets: [...cluster.secrets, tunnel.token],
  };
}
