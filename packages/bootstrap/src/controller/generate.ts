import { encodeJoinToken, nodeFromObject, Report } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import { prepareUserData } from '../node/user-data.js';
import { httpsUrl } from '../resources/cluster-api.js';
import { type BootstrapConfig, readConfig } from '../resources/config.js';
import type { Manifest } from '../resources/data.js';
import { bootstrapSecret, TOKEN_KEY } from '../resources/status.js';
import type { Context, Member } from './context.js';
import { isFounder, joinServer } from './control-plane.js';
import { caCertificate, ensureAuthorities } from './credentials.js';
import { inventToken } from './tokens.js';
import { ensureTunnel } from './tunnel.js';

/** A config's Secret. Its token is worth nothing yet: it is registered only once the Secret is stored. */
export async function generateSecret(context: Context, member: Member): Promise<Manifest> {
  const { api, releases, workloads } = context;
  const { owner, cluster } = member;
  const config = configOf(member);
  const { role, tunneling } = config;
  const founds = role === 'controller' && (await isFounder(context, member));
  const authorities = founds ? await ensureAuthorities(context, member) : undefined;
  const tunnel = tunneling && (await ensureTunnel(context, cluster, tunneling));
  const lookup = api.lookupIn(cluster.namespace);
  const write = await prepareUserData({
    config,
    owner,
    cluster,
    joins: !founds,
    authorities,
    tunnel,
    lookup,
    releases,
  });
  if (founds) return bootstrapSecret(config, cluster.name, { value: write().reveal() });

  await workloads.connect(cluster);
  const ca = await caCertificate(context, cluster);
  const { host, port } = cluster.endpoint;
  const server = role === 'worker' ? httpsUrl(host, port) : await joinServer(context, member, ca, config.k0s);
  const token = inventToken();
  const value = write(encodeJoinToken({ role, server, caCertificate: ca, token })).reveal();
  return bootstrapSecret(config, cluster.name, { value, [TOKEN_KEY]: token.reveal() });
}

function configOf({ object, owner }: Member): BootstrapConfig {
  const { apiVersion, kind, spec, metadata } = object;
  const { name, namespace, uid, annotations } = metadata;
  const report = new Report();
  const document = nodeFromObject(
    { apiVersion, kind, spec, metadata: { name, namespace, uid, annotations } },
    report,
  );
  const config = readConfig(document, report);
  if (config.role === 'worker' || owner.kind === 'Machine') return config;
  throw new K0swayError('not-supported', 'A MachinePool of controllers is not supported.');
}
