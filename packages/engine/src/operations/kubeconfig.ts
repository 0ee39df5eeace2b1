import { resolve } from 'node:path';
import { type Cluster, virtualAddresses } from '@k0sway/config';
import {
  checkOutput,
  openVault,
  readIfPresent,
  requireReplaceable,
  saveOutput,
  Sensitive,
  updatePrivateFile,
  type Vault,
} from '@k0sway/secrets';
import { parse, stringify } from 'yaml';
import { externalServer, serverForPeople } from '../declare/endpoints.js';
import { sansOf } from '../declare/k0s-config.js';
import { sha256 } from '../digest.js';
import { usageError } from '../errors.js';
import { loginAddress, type Selection } from '../host/select.js';
import { healthyController, type Controller } from '../kube/controller.js';
import {
  earlierKubeconfig,
  type Kubeconfig,
  type KubeconfigReceipt,
  mergeKubeconfig,
} from '../kube/kubeconfig.js';
import { addressIn } from '../observe/cluster.js';
import { clusterId } from '../observe/cluster-id.js';
import type { HostFacts } from '../observe/facts.js';
import { type EngineOptions, type Session, withSession } from '../session.js';
import { writeEntry } from '../store.js';
import {
  type CertificateRequest,
  issueCertificate,
  credentialOf,
  checkRequest,
} from '../kube/certificate.js';
import { noteDeed } from '../loop/history.js';

/** Kubernetes dates a certificate five minutes back, and clocks differ. */
const CLOCK_ALLOWANCE_MS = 600_000;

export interface KubeconfigOptions extends EngineOptions, Selection {
  /** The API's URL, in place of the derived one. */
  server?: string;
  /** The names of the entries. They default to the file's `metadata.name` and `metadata.user`. */
  clusterName?: string;
  user?: string;
  /** Has the cluster sign a certificate for `user` alone, for 10 minutes or more. It cannot be revoked, so keep it short. */
  issue?: { groups: readonly string[]; lifetimeMs: number };
}

export interface KubeconfigDestinations {
  /** A file of its own. It replaces only an earlier one for the same user and cluster, and so does `vaultKey`. */
  out?: string;
  /** An existing kubeconfig, whose other entries stay as they are. */
  merge?: string;
  vaultKey?: string;
  /** Defaults to the file's vault. */
  vault?: Vault;
}

interface Fetched {
  text: Sensitive;
  receipt: KubeconfigReceipt;
  controller: Controller;
}

/** Read-only, but that a credential for a named `user` is noted in the history. */
export function fetchKubeconfig(
  cluster: Cluster,
  options: KubeconfigOptions = {},
): Promise<KubeconfigReceipt & { kubeconfig: Sensitive }> {
  return withSession(cluster, options, async (session) => {
    const fetched = await fetchIn(session, options);
    await noteHandover(session, fetched, options);
    return { ...fetched.receipt, kubeconfig: fetched.text };
  });
}

/** Read-only, as `fetchKubeconfig` is. Files are written for their owner alone, and none unless all can be. */
export function saveKubeconfig(
  cluster: Cluster,
  options: KubeconfigOptions & KubeconfigDestinations,
): Promise<KubeconfigReceipt> {
  return withSession(cluster, options, async (session) => {
    const { vaultKey, env } = options;
    const { signal } = session;
    if ([options.out, options.merge, vaultKey].includes('')) throw usageError('A destination is empty.');
    const path = options.out && resolve(options.out);
    const mergedInto = options.merge && resolve(options.merge);
    const vault = options.vault ?? openVault(cluster.vault, { env });
    const fetched = await fetchIn(session, options);
    const { text, controller } = fetched;
    const earlier = earlierKubeconfig(text);
    const merged = (existing: Buffer | undefined): string =>
      mergeKubeconfig(existing?.toString() ?? '', text, mergedInto ?? '').reveal();
    if (path) await checkOutput(path, earlier);
    if (mergedInto) merged(await readIfPresent(mergedInto));
    if (vaultKey)
      requireReplaceable(`The vault's ${vaultKey}`, (await vault.get(vaultKey, signal))?.reveal(), earlier);

    await noteHandover(session, fetched, options);
    if (path) await saveOutput(path, text.reveal(), earlier);
    if (mergedInto) await updatePrivateFile(mergedInto, merged);
    if (vaultKey) await vault.set(vaultKey, text, signal);
    const receipt = { ...fetched.receipt, path, mergedInto, vaultKey };
    if (!options.issue)
      await writeEntry(session.store, 'kubeconfig', { cluster: clusterId(controller.ca), receipt });
    return receipt;
  });
}

/** Refuses a file that no kubeconfig of its own could replace, for a caller that has other work to do first. */
export function checkKubeconfigFile(path: string): Promise<void> {
  return checkOutput(resolve(path), earlierKubeconfig());
}

async function noteHandover(
  session: Session,
  { receipt: { credential }, controller }: Fetched,
  { user }: KubeconfigOptions,
): Promise<void> {
  if (!credential || user === undefined) return;
  const { issued, groups, expiresAt } = credential;
  const what = issued ? `Issue a certificate for ${user}` : `Hand the admin's certificate to ${user}`;
  await noteDeed(
    session,
    controller.host,
    `${what}, in the groups [${groups.join(', ')}], until ${expiresAt}`,
  );
}

async function loginFor(
  session: Session,
  { api }: Controller,
  request?: CertificateRequest,
): Promise<Record<string, string>> {
  if (!request) {
    const admin = parse(await api.k0s(['kubeconfig', 'admin']), { logLevel: 'silent' }) as Kubeconfig;
    return admin.users[0]?.user ?? {};
  }
  const { certificate, key } = await issueCertificate(api, request, session.signal);
  const { expiresAt } = credentialOf(certificate);
  if (Date.parse(expiresAt) < Date.now() + request.lifetimeMs - CLOCK_ALLOWANCE_MS)
    session.emit({ type: 'notice', message: `The cluster signs for no longer than until ${expiresAt}.` });
  return { 'client-certificate-data': btoa(certificate), 'client-key-data': btoa(key.reveal()) };
}

async function fetchIn(session: Session, options: KubeconfigOptions): Promise<Fetched> {
  const { cluster, redactor } = session;
  const { clusterName: name = cluster.name, user = cluster.adminUser, issue } = options;
  const request = issue && { ...issue, user: options.user ?? '' };
  if (request) checkRequest(request);
  const controller = await healthyController(session, options);
  const credentials = await loginFor(session, controller, request);
  Object.values(credentials).forEach((secret) => redactor.add(secret));
  const login = (await session.shell(controller.host).resolvedAddress()) ?? loginAddress(controller.host);
  const server = options.server ?? cluster.options.kubeconfigServer ?? serverForPeople(controller, login);
  const verifiedAs = isCovered(controller.facts, server) ? undefined : 'kubernetes';
  const kubeconfig: Kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [
      {
        name,
        cluster: { 'certificate-authority-data': btoa(controller.ca), server, 'tls-server-name': verifiedAs },
      },
    ],
    users: [{ name: user, user: credentials }],
    contexts: [{ name, context: { cluster: name, user } }],
    'current-context': name,
  };
  const text = stringify(kubeconfig, { lineWidth: 0, version: '1.1' });
  const credential = {
    ...credentialOf(atob(credentials['client-certificate-data'] ?? '')),
    issued: Boolean(issue),
  };
  return { text: new Sensitive(text), receipt: { sha256: sha256(text), server, credential }, controller };
}

/** Whether the API server's certificate names the address. Where it does not, a name that it always has is checked. */
function isCovered({ config, machine }: HostFacts, server: string): boolean {
  const own = ['127.0.0.1', 'localhost', ...machine.addresses.map(({ address }) => address)];
  return (
    server === externalServer(config) ||
    [...own, ...sansOf(config), ...virtualAddresses(config)].includes(addressIn(server))
  );
}
