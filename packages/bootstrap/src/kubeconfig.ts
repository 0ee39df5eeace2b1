import { checkNode, parseYaml, Report, writeYaml } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import * as z from 'zod';
import { issueAdministrator, type KeyPair } from './pki.js';

/** One way to a cluster's API, and the Secret that holds its kubeconfig. */
export interface Route {
  secretName: string;
  server: string;
  proxyUrl?: string;
}

export async function adminKubeconfig(clusterName: string, ca: KeyPair, route: Route): Promise<Sensitive> {
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  const { certificate, key } = await issueAdministrator(ca);
  const userName = `${clusterName}-admin`;
  const context = `${userName}@${clusterName}`;
  const cluster = {
    server: route.server,
    'proxy-url': route.proxyUrl,
    'certificate-authority-data': base64(ca.certificate),
  };
  const user = { 'client-certificate-data': base64(certificate), 'client-key-data': base64(key.reveal()) };
  return new Sensitive(
    writeYaml({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': context,
      contexts: [{ name: context, context: { cluster: clusterName, user: userName } }],
      clusters: [{ name: clusterName, cluster }],
      users: [{ name: userName, user }],
    }),
  );
}

/** In the order in which they are tried: a cluster has a tunnel because it cannot be reached without. */
export function kubeconfigNames(clusterName: string): string[] {
  return ['tunneled-kubeconfig', 'proxied-kubeconfig', 'kubeconfig'].map(
    (suffix) => `${clusterName}-${suffix}`,
  );
}

const text = z.string().optional();
const clusterSchema = z.object({
  server: z.string(),
  'certificate-authority-data': text,
  'proxy-url': text,
  'tls-server-name': text,
});
const userSchema = z.object({ 'client-certificate-data': text, 'client-key-data': text, token: text });
const kubeconfigSchema = z.object({
  'current-context': text,
  contexts: z.array(
    z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: z.string() }) }),
  ),
  clusters: z.array(z.object({ name: z.string(), cluster: clusterSchema })),
  users: z.array(z.object({ name: z.string(), user: userSchema })),
});

/** Only embedded credentials are read: a Secret must not make the provider run a program or open a file. */
export function readKubeconfig(
  secretName: string,
  yaml: string,
): { cluster: z.infer<typeof clusterSchema>; user: z.infer<typeof userSchema> } {
  const report = new Report();
  const file = `Secret "${secretName}"`;
  const [document] = parseYaml(yaml, { file, report });
  const config = document && checkNode(kubeconfigSchema, document, report);
  const { context } = config?.contexts.find(({ name }) => name === config['current-context']) ?? {};
  const { cluster } = config?.clusters.find(({ name }) => name === context?.cluster) ?? {};
  const { user } = config?.users.find(({ name }) => name === context?.user) ?? {};
  if (cluster && user) return { cluster, user };
  if (!report.failed) report.error({ file }, 'the kubeconfig has no current cluster and user');
  throw report.toError();
}
