import { isController } from '@k0sway/config';
import { combine, isNotEmpty } from '../errors.js';
import type { Session } from '../session.js';
import type { ClusterFacts, Observation, UnreachableHost } from './facts.js';
import { probe, type Probed } from './probe.js';
import { probeHosts, type Probing } from './probe-hosts.js';
import { speakerAmong } from './state.js';

interface Look extends Omit<Probing, 'reporter'> {
  /** These are not asked, and stay unreachable. */
  lost?: readonly UnreachableHost[];
}

/** Asks each host for every fact in one command. One controller answers for the cluster too. */
export async function observe(
  session: Session,
  hosts = session.cluster.hosts,
  { lost = [], ...probing }: Look = {},
): Promise<Observation> {
  const unasked = new Set(lost.map(({ host }) => host));
  const asked = hosts.filter((host) => !unasked.has(host));
  const reporter = asked.find((host) => isController(host.role) && !host.reset);
  const { probed, unreachable } = await probeHosts(session, asked, { ...probing, reporter });
  return {
    hosts: probed.map(({ host, facts }) => ({ host, facts })),
    unreachable: [...lost, ...unreachable],
    live: await clusterFacts(session, probed),
  };
}

async function clusterFacts(session: Session, probed: readonly Probed[]): Promise<ClusterFacts | undefined> {
  const speaker = speakerAmong(probed);
  return speaker && (speaker.live ?? (await probe(session, speaker.host, { reports: true })).live);
}

/** A host that cannot be reached or trusted is an error, never an absent one. */
export function requireReachable(
  unreachable: readonly UnreachableHost[],
  details?: Record<string, unknown>,
): void {
  const errors = unreachable.map(({ error }) => error);
  if (isNotEmpty(errors)) throw combine(errors, details);
}
