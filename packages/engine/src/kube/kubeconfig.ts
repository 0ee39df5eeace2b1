import { K0swayError, Sensitive, type OutputKind } from '@k0sway/secrets';
import { isMap, isSeq, parse, parseDocument } from 'yaml';
import { refusal } from '../errors.js';
import { type Credential, credentialOf } from './certificate.js';

export interface Kubeconfig {
  apiVersion: string;
  kind: string;
  clusters: { name: string; cluster: Record<string, string | undefined> }[];
  users: { name: string; user: Record<string, string> }[];
  contexts: { name: string; context: { cluster: string; user: string } }[];
  'current-context'?: string;
}

/** All that is ever said of a kubeconfig. */
export interface KubeconfigReceipt {
  sha256: string;
  server: string;
  /** Whose certificate it holds, whatever its entry is called. `issued` is false for the admin's own. */
  credential?: Credential & { issued: boolean };
  path?: string;
  mergedInto?: string;
  vaultKey?: string;
}

/** The user that an entry's certificate names. Absent for any other kind of login. */
function holderOf(user: Record<string, string> | undefined): string | undefined {
  try {
    return credentialOf(Buffer.from(user?.['client-certificate-data'] ?? '', 'base64')).user;
  } catch {
    return undefined;
  }
}

/** It has our CA, or our address with the CA of a cluster that stood there before. */
function isSameCluster(theirs: Kubeconfig['clusters'][number], ours: Kubeconfig): boolean {
  const { cluster } = ours.clusters[0] ?? {};
  return ['server', 'certificate-authority-data'].some((key) => theirs.cluster?.[key] === cluster?.[key]);
}

function soleEntry(text: string): Kubeconfig | undefined {
  const document = parseDocument(text);
  const config = (document.errors.length === 0 ? document.toJS() : undefined) as
    Partial<Kubeconfig> | undefined;
  const isSole = [config?.clusters, config?.users, config?.contexts].every(
    (list) => Array.isArray(list) && list.length === 1,
  );
  return isSole ? (config as Kubeconfig) : undefined;
}

/** What a file of its own may replace: the same user's login to the same cluster. Without `ours`, any one login. */
export function earlierKubeconfig(ours?: Sensitive): OutputKind {
  const added = ours && (parse(ours.reveal()) as Kubeconfig);
  const matches = (text: string): boolean => {
    const theirs = soleEntry(text);
    if (!theirs || !added) return theirs !== undefined;
    const sameHolder = holderOf(theirs.users[0]?.user) === holderOf(added.users[0]?.user);
    return sameHolder && theirs.clusters.every((cluster) => isSameCluster(cluster, added));
  };
  const hint = 'Choose another name, remove it first, or add to it with `k0sway kubeconfig --merge`.';
  return { name: "this user's kubeconfig for this cluster alone", matches, hint };
}

/** Adds our entries to a kubeconfig, or renews them. Its other entries, comments and current context stay. */
export function mergeKubeconfig(existing: string, addition: Sensitive, path: string): Sensitive {
  const document = parseDocument(existing, { prettyErrors: false });
  if (document.errors.length > 0 || (document.contents !== null && !isMap(document.contents))) {
    const line = existing.slice(0, document.errors[0]?.pos[0] ?? 0).split('\n').length;
    throw new K0swayError(
      'bad-kubeconfig',
      `${path}:${line}: this is not a kubeconfig, and was left as it is.`,
      { kind: 'usage' },
    );
  }
  const theirs = (document.toJS() ?? {}) as Partial<Kubeconfig>;
  const ours = parse(addition.reveal()) as Kubeconfig;
  const entries = entriesFor(theirs, ours);
  requireOwnNames(theirs, { ...ours, ...entries }, path);
  for (const key of ['apiVersion', 'kind', 'current-context'] as const)
    if (!theirs[key]) document.set(key, ours[key]);
  for (const key of ['clusters', 'users', 'contexts'] as const) {
    if (!isSeq(document.get(key))) document.set(key, document.createNode([]));
    for (const entry of entries[key]) {
      const index = theirs[key]?.findIndex(({ name }) => name === entry.name) ?? -1;
      document.setIn([key, index < 0 ? (theirs[key]?.length ?? 0) : index], document.createNode(entry));
    }
  }
  return new Sensitive(document.toString({ lineWidth: 0, indentSeq: false }));
}

function entriesFor(
  theirs: Partial<Kubeconfig>,
  ours: Kubeconfig,
): Pick<Kubeconfig, 'clusters' | 'users' | 'contexts'> {
  // Many clusters call their user `admin`.
  const qualified = (user: string): string => `${user}@${ours['current-context']}`;
  const contextNamed = (name: string): Kubeconfig['contexts'][number]['context'] | undefined =>
    theirs.contexts?.find((other) => other.name === name)?.context;
  return {
    clusters: ours.clusters.map(({ name, cluster }) => {
      const proxy = theirs.clusters?.find((other) => other.name === name)?.cluster['proxy-url'];
      return { name, cluster: { ...cluster, ...(proxy && { 'proxy-url': proxy }) } };
    }),
    users: ours.users.map(({ name, user }) => ({ name: qualified(name), user })),
    contexts: ours.contexts.map(({ name: usual, context: { cluster, user: login } }) => {
      const user = qualified(login);
      // A context stays with its user, so a second one gets a context of their own.
      const taken = contextNamed(usual);
      const name = taken?.cluster === cluster && taken.user !== user ? user : usual;
      return { name, context: { ...contextNamed(name), cluster, user } };
    }),
  };
}

/** An entry is renewed only where it stands for the same cluster, or the same person. */
function requireOwnNames(theirs: Partial<Kubeconfig>, ours: Kubeconfig, path: string): void {
  const clash = (what: string, name: string, flag: string): K0swayError =>
    refusal(
      'kubeconfig-clash',
      `${path} already has another ${what} named ${name}.`,
      `Choose another name with ${flag}.`,
    );
  for (const { name } of ours.clusters) {
    if (theirs.clusters?.some((other) => other.name === name && !isSameCluster(other, ours)))
      throw clash('cluster', name, '--cluster');
  }
  for (const { name, context } of ours.contexts) {
    const other = theirs.contexts?.find((entry) => entry.name === name)?.context;
    if (other && (other.cluster !== context.cluster || other.user !== context.user))
      throw clash('context', name, '--cluster');
  }
  for (const { name, user } of ours.users) {
    if (theirs.users?.some((other) => other.name === name && holderOf(other.user) !== holderOf(user)))
      throw clash('user', name, '--user');
  }
}
