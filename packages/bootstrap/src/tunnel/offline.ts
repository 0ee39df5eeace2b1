import { Sensitive } from '@k0sway/secrets';
import { badInput } from '../errors.js';
import type { BootstrapConfig } from '../resources/config.js';
import type { DataLookup } from '../resources/data.js';
import { tokenSecretName, type Tunnel } from './settings.js';

/** A config's tunnel, where there is no management cluster to ask for the address and the token. */
export async function statedTunnel(
  { kind, metadata, tunneling }: BootstrapConfig,
  cluster: Tunnel['cluster'],
  lookup: DataLookup,
  newToken?: Sensitive,
): Promise<Tunnel | undefined> {
  if (!tunneling) return undefined;
  const needs = (what: string, hint: string): Error =>
    badInput('incomplete-tunnel', `${kind} "${metadata.name}" needs ${what}.`, hint);
  const { serverAddress } = tunneling;
  if (!serverAddress) throw needs('spec.tunneling.serverAddress', 'Give the address of the frp server.');
  const secretName = tokenSecretName(cluster.name);
  const kept = (await lookup('Secret', secretName))?.get('value');
  const token = kept ? new Sensitive(kept.toString()) : newToken;
  if (token) return { ...tunneling, serverAddress, cluster, token };
  throw needs(
    `the tunnel's token, as the key "value" of Secret "${secretName}"`,
    'Put that Secret beside it. Rendering the first controller writes it to a .tunnel.yaml file.',
  );
}
