import { K0swayError, Sensitive } from '@k0sway/secrets';
import { isMap, isSeq, parse, parseDocument } from 'yaml';
import { refusal } from '../errors.js';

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
  path?: string;
  mergedInto?: string;
  vaultKey?: string;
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
  requireOwnNames(theirs, ours, path);

  // Many clusters call their user `admin`.
  const qualified = (user: string): string => `${user}@${ours['current-context']}`;
  const entries = {
    clusters: ours.clusters,
    users: ours.users.map(({ name, user }) => ({ name: qualified(name), user })),
    contexts: ours.contexts.map(({ name, context }) => ({
      name,
      context: {
        ...theirs.contexts?.find((other) => other.name === name)?.context,
        ...context,
        user: qualified(context.user),
      },
    })),
  };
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

/** An entry is ours to renew when it has our CA, or our address with the CA of a cluster that stood there before. */
function requireOwnNames(theirs: Partial<Kubeconfig>, { clusters: [ours] }: Kubeconfig, path: string): void {
  const cluster = theirs.clusters?.find(({ name }) => name === ours?.name)?.cluster;
  const context = theirs.contexts?.find(({ name }) => name === ours?.name)?.context;
  const same = ['server', 'certificate-authority-data'].some((key) => cluster?.[key] === ours?.cluster[key]);
  if ((!cluster || same) && (!context || context.cluster === ours?.name)) return;
  throw refusal(
    'kubeconfig-clash',
    `${path} already has another cluster named ${ours?.name}.`,
    'Choose another name with --cluster.',
  );
}
