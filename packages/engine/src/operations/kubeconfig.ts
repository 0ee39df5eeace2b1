import { resolve } from 'node:path';
import type { Cluster } from '@k0sway/config';
import { openVault, Sensitive, updatePrivateFile, type Vault } from '@k0sway/secrets';
import { parse, stringify } from 'yaml';
import { virtualAddresses } from '../declare/addresses.js';
import { externalServer, serverForPeople } from '../declare/endpoints.js';
import { sansOf } from '../declare/k0s-config.js';
import { sha256 } from '../digest.js';
import { usageError } from '../errors.js';
import { loginAddress, type Selection } from '../host/select.js';
import { healthyController } from '../kube/controller.js';
import { type Kubeconfig, type KubeconfigReceipt, mergeKubeconfig } from '../kube/kubeconfig.js';
import { addressIn } from '../observe/cluster.js';
import { clusterId } from '../observe/cluster-id.js';
import type { HostFacts } from '../observe/facts.js';
import { type EngineOptions, type Session, withSession } from '../session.js';
import { writeEntry } from '../store.js';

export interface KubeconfigOptions extends EngineOptions, Selection {
  /** The API's URL, in place of the derived one. */
  server?: string;
  /** The names of the entries. They default to the file's `metadata.name` and `metadata.user`. */
  clusterName?: string;
  user?: string;
  /** Issue a certificate for `user` alone, in place of the admin's. It cannot be revoked, so keep it short. */
  issue?: { groups: readonly string[]; lifetimeMs: number };
}

export interface KubeconfigDestinations {
  /** A file of its own. */
  out?: string;
  /** An existing kubeconfig, whose other entries stay as they are. */
  merge?: string;
  vaultKey?: string;
  /** Defaults to the file's vault. */
  vault?: Vault;
}

/** Read-only on the hosts. */
export function fetchKubeconfig(
  cluster: Cluster,
  options: KubeconfigOptions = {},
): Promise<KubeconfigReceipt & { kubeconfig: Sensitive }> {
  return withSession(cluster, options, async (session) => {
    const { text, server } = await fetchIn(session, options);
    return { kubeconfig: text, sha256: sha256(text.reveal()), server };
  });
}

/** Read-only on the hosts. Files are written for their owner alone. */
export function saveKubeconfig(
  cluster: Cluster,
  options: KubeconfigOptions & KubeconfigDestinations,
): Promise<KubeconfigReceipt> {
  return withSession(cluster, options, async (session) => {
    const { vaultKey, env, signal } = options;
    const path = options.out && resolve(options.out);
    const mergedInto = options.merge && resolve(options.merge);
    const { text, server, ca } = await fetchIn(session, options);
    if (path) await updatePrivateFile(path, () => text.reveal());
    if (mergedInto)
      await updatePrivateFile(mergedInto, (existing) =>
        mergeKubeconfig(existing?.toString() ?? '', text, mergedInto).reveal(),
      );
    if (vaultKey) await (options.vault ?? openVault(cluster.vault, { env })).set(vaultKey, text, signal);
    const receipt = { sha256: sha256(text.reveal()), server, path, mergedInto, vaultKey };
    if (!options.issue) await writeEntry(session.store, 'kubeconfig', { cluster: clusterId(ca), receipt });
    return receipt;
  });
}

async function fetchIn(
  session: Session,
  options: KubeconfigOptions,
): Promise<{ text: Sensitive; server: string; ca: string }> {
  const { cluster, redactor } = session;
  const { clusterName: name = cluster.name, user = cluster.adminUser, issue } = options;
  if (issue && !options.user)
    throw usageError('A kubeconfig of its own needs a user.', 'Name one with --user.');
  const controller = await healthyController(session, options);
  const words = issue
    ? [
        'kubeconfig',
        'create',
        `--groups=${issue.groups.join(',')}`,
        `--certificate-expires-after=${Math.ceil(issue.lifetimeMs / 1000)}s`,
        user,
      ]
    : ['kubeconfig', 'admin'];
  const given = parse(await controller.api.k0s(words), { logLevel: 'silent' }) as Kubeconfig;
  const credentials = given.users[0]?.user ?? {};
  Object.values(credentials).forEach((secret) => redactor.add(secret));

  const login = (await session.shell(controller.host).resolvedAddress()) ?? loginAddress(controller.host);
  const server = options.server ?? cluster.options.kubeconfigServer ?? serverForPeople(controller, login);
  const verifiedAs = isCovered(controller.facts, server) ? undefined : 'kubernetes';
  const kubeconfig: Kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { ...given.clusters[0]?.cluster, server, 'tls-server-name': verifiedAs } }],
    users: [{ name: user, user: credentials }],
    contexts: [{ name, context: { cluster: name, user } }],
    'current-context': name,
  };
  return {
    text: new Sensitive(stringify(kubeconfig, { lineWidth: 0, version: '1.1' })),
    server,
    ca: controller.ca,
  };
}

/** Whether the API server's certificate names the address. Where it does not, a name that it always has is checked. */
function isCovered({ config, machine }: HostFacts, server: string): boolean {
  const own = ['127.0.0.1', 'localhost', ...machine.addresses.map(({ address }) => address)];
  return (
    server === externalServer(config) ||
    [...own, ...sansOf(config), ...virtualAddresses(config)].includes(addressIn(server))
  );
}
