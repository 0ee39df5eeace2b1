// Whether the hosts that answered are the cluster that the file means.
import type { Cluster } from '@k0sway/config';
import { quote } from 'shlex';
import type { Problem } from '../errors.js';
import { clusterId } from '../observe/cluster-id.js';
import type { ObservedHost } from '../observe/facts.js';
import { speakerAmong } from '../observe/state.js';
import type { Session } from '../session.js';
import { rememberedHosts, type StoredHost } from './remembered.js';

/** What this machine knows of the cluster from earlier runs. */
export interface Memory {
  hosts: readonly StoredHost[];
  /** Where a person finds them. */
  location: string;
  /** For hosts whose records name no cluster: the other name under which this folder knows them. */
  formerName?: string;
}

export async function recall(session: Session, observed: readonly ObservedHost[]): Promise<Memory> {
  const { store } = session;
  const hosts = await rememberedHosts(store);
  const memory = { hosts, location: store.locate?.('records.json') ?? 'records.json' };
  const ids = new Set(
    observed.flatMap(({ facts: { record } }) => (record && !record.cluster ? record.id : [])),
  );
  const knows = (stored: readonly StoredHost[]): boolean => stored.some(({ id }) => ids.has(id));
  if (ids.size === 0 || knows(hosts)) return memory;
  for (const [name, other] of await session.otherStores()) {
    if (knows(await rememberedHosts(other).catch(() => []))) return { ...memory, formerName: name };
  }
  return memory;
}

/** One problem for each other name that the hosts give their cluster. */
export function otherNameProblems(
  { name }: Cluster,
  observed: readonly ObservedHost[],
  { formerName }: Memory,
  renamedFrom: readonly string[] = [],
): Problem[] {
  const byName = Map.groupBy(observed, ({ facts: { record } }) => record && (record.cluster ?? formerName));
  return [...byName].flatMap(([recorded, [first, ...more]]) => {
    if (!first || !recorded || recorded === name || renamedFrom.includes(recorded)) return [];
    const others = more.length > 0 ? `, as do ${more.length} more hosts` : '';
    return {
      code: 'wrong-cluster',
      host: first.host.name,
      message: `belongs to the cluster ${recorded}${others}, but the file is for ${name}.`,
      cure: `Check the addresses. To rename that cluster, run \`k0sway apply --renamed-from ${quote(recorded)}\`.`,
    };
  });
}

/** Two clusters can share a name, but not a CA. `id` is that of the cluster that answered. */
export function otherAuthorityProblems({ name }: Cluster, id: string | undefined, memory: Memory): Problem[] {
  const known = memory.hosts.flatMap(({ cluster }) => cluster ?? []);
  if (id === undefined || known.length === 0 || known.includes(id)) return [];
  const message = `These hosts are another cluster than the ${name} that was last seen from here: its CA differs.`;
  const cure = `Check the addresses. If ${name} has been built anew, delete ${memory.location}.`;
  return [{ code: 'wrong-cluster', message, cure }];
}

/** For an operation that makes no plan. */
export async function wrongClusterProblems(
  session: Session,
  observed: readonly ObservedHost[],
): Promise<Problem[]> {
  const memory = await recall(session, observed);
  const ca = speakerAmong(observed)?.facts.caCertificate;
  return [
    ...otherNameProblems(session.cluster, observed, memory),
    ...otherAuthorityProblems(session.cluster, ca && clusterId(ca), memory),
  ];
}
