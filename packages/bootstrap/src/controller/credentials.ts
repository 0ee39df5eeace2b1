import { X509Certificate } from 'node:crypto';
import { adminKubeconfig, kubeconfigNames, readKubeconfig, type Route } from '../kubeconfig.js';
import { type Authorities, createAuthority, keyPairOf, PURPOSES } from '../pki.js';
import { httpsUrl, type WorkloadCluster } from '../resources/cluster-api.js';
import { clusterSecret, type Data, dataSchemas, encodeData } from '../resources/data.js';
import { DAY_MS } from '../time.js';
import { type Context, MANAGED_BY, type Member, ownedBy, waiting } from './context.js';
import { corePath } from './paths.js';

const RENEW_WITHIN_MS = 90 * DAY_MS;

/** One of the cluster's Secrets: whoever made it, it is kept. */
export async function ensureSecret(
  context: Context,
  cluster: WorkloadCluster,
  name: string,
  make: () => Promise<Record<string, string>> | Record<string, string>,
): Promise<Data> {
  const secret = await context.api.findOrCreate(corePath('Secret', cluster.namespace, name), async () =>
    clusterSecret(cluster, name, await make(), ownedBy(context, cluster)),
  );
  return dataSchemas.Secret.parse(secret);
}

/** What a new cluster needs: its authorities, and a kubeconfig to make join tokens with. */
export async function ensureAuthorities(context: Context, { cluster }: Member): Promise<Authorities> {
  const pairs = PURPOSES.map(async (purpose) => {
    const name = `${cluster.name}-${purpose}`;
    const data = await ensureSecret(context, cluster, name, async () => {
      const { certificate, key } = await createAuthority(purpose);
      return { 'tls.crt': certificate, 'tls.key': key.reveal() };
    });
    return [purpose, keyPairOf(name, data)] as const;
  });
  const authorities = Object.fromEntries(await Promise.all(pairs));
  const server = httpsUrl(cluster.endpoint.host, cluster.endpoint.port);
  await ensureKubeconfig(context, cluster, { secretName: `${cluster.name}-kubeconfig`, server });
  return authorities;
}

export async function ensureKubeconfig(
  context: Context,
  cluster: WorkloadCluster,
  route: Route,
): Promise<void> {
  await ensureSecret(context, cluster, route.secretName, async () => ({
    value: await newKubeconfig(context, cluster, route),
  }));
}

/** Reissues the kubeconfigs that we made, before their certificates run out. */
export async function renewKubeconfigs(context: Context, cluster: WorkloadCluster): Promise<void> {
  for (const secretName of kubeconfigNames(cluster.name)) {
    const path = corePath('Secret', cluster.namespace, secretName);
    const secret = await context.api.find(path);
    if (secret?.metadata.labels?.[MANAGED_BY] !== 'k0sway') continue;
    const current = readKubeconfig(secretName, String(dataSchemas.Secret.parse(secret).get('value')));
    const { validTo } = new X509Certificate(
      Buffer.from(current.user['client-certificate-data'] ?? '', 'base64'),
    );
    if (Date.parse(validTo) - Date.now() > RENEW_WITHIN_MS) continue;
    const route = { secretName, server: current.cluster.server, proxyUrl: current.cluster['proxy-url'] };
    await context.api.patch(path, {
      data: encodeData({ value: await newKubeconfig(context, cluster, route) }),
    });
  }
}

export async function caCertificate(context: Context, cluster: WorkloadCluster): Promise<string> {
  const certificate = (await caData(context, cluster)).get('tls.crt');
  if (!certificate) throw waiting(`Secret "${cluster.name}-ca" has no key "tls.crt".`);
  return certificate.toString();
}

async function newKubeconfig(context: Context, cluster: WorkloadCluster, route: Route): Promise<string> {
  const ca = keyPairOf(`${cluster.name}-ca`, await caData(context, cluster));
  return (await adminKubeconfig(cluster.name, ca, route)).reveal();
}

async function caData({ api }: Context, { name, namespace }: WorkloadCluster): Promise<Data> {
  const data = await api.lookupIn(namespace)('Secret', `${name}-ca`);
  if (!data) throw waiting(`Secret "${name}-ca" was not found.`);
  return data;
}
