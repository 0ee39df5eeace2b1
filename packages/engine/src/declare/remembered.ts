import type { Role } from '@k0sway/config';
import { clusterIdReader } from '../observe/cluster-id.js';
import { hasJoined } from '../observe/state.js';
import { readEntry, type Store, writeEntry } from '../store.js';
import type { Declaration, Target } from './declaration.js';

/** The part of a host's record that says who it is. Its digests stay on the host, beside what they stand for. */
export interface StoredHost {
  name: string;
  id: string;
  cluster?: string;
  role: Role;
  nodeName: string;
  addresses: readonly string[];
  version?: string;
  podSubnet?: string;
}

export async function rememberedHosts(store: Store): Promise<readonly StoredHost[]> {
  return (await readEntry<{ hosts: StoredHost[] }>(store, 'records'))?.hosts ?? [];
}

/** A host that has left the file is remembered until it is removed, or the cluster is another. */
export async function rememberHosts(store: Store, { targets, departed, memory }: Declaration): Promise<void> {
  const idOf = clusterIdReader();
  const present = targets.flatMap((target) => storedForm(target, idOf) ?? []);
  const settled = new Set([
    ...present.flatMap(({ name, id }) => [name, id]),
    ...targets.filter(({ intent }) => intent === 'remove').map(({ host }) => host.name),
    ...departed.map(({ name }) => name),
  ]);
  const cluster = present[0]?.cluster;
  const absent = memory.hosts.filter(
    (stored) => !settled.has(stored.name) && !settled.has(stored.id) && stored.cluster === cluster,
  );
  await writeEntry(store, 'records', { hosts: [...present, ...absent] });
}

/** Before a cluster is founded: a run that is cut short must not leave the old one's CA to refuse the next. */
export function forgetHosts(store: Store): Promise<void> {
  return writeEntry(store, 'records', { hosts: [] });
}

function storedForm(
  { host, facts, privateAddresses }: Target,
  idOf: (caCertificate: string) => string,
): StoredHost | undefined {
  const { record, caCertificate } = facts;
  if (!record || !hasJoined(facts)) return undefined;
  const { peerAddress } = record.derived;
  return {
    name: host.name,
    id: record.id,
    cluster: caCertificate && idOf(caCertificate),
    role: record.role,
    nodeName: record.nodeName,
    addresses: peerAddress ? [peerAddress] : privateAddresses,
    version: record.binary?.version,
    podSubnet: record.podSubnet,
  };
}
