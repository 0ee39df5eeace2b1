import { type Host, isController } from '@k0sway/config';
import pMap from 'p-map';
import { asError, combine, isNotEmpty } from '../errors.js';
import type { Session } from '../session.js';
import type { ClusterFacts, Observation, UnreachableHost } from './facts.js';
import { probe, type Probed } from './probe.js';
import { generationOf, newestGeneration } from './state.js';

/** A probe is light, and a dead host must not keep the others waiting for its place. */
const PROBES_AT_ONCE = 200;
/** More probes than this can themselves stall an API server that shares their hardware, so it gets a second look. */
const CROWD = 20;

/** Asks each host for every fact in one command. One controller answers for the cluster too. */
export async function observe(
  session: Session,
  hosts = session.cluster.hosts,
  { details = false } = {},
): Promise<Observation> {
  const reporter = hosts.find((host) => isController(host.role) && !host.reset);
  const visit = async (host: Host): Promise<Probed | UnreachableHost> => {
    try {
      return await probe(session, host, { reports: host === reporter, details });
    } catch (thrown) {
      session.signal.throwIfAborted();
      const error = asError(thrown);
      if (error.kind !== 'failed') throw thrown;
      return { host, error };
    }
  };
  const first = await pMap(hosts, visit, { concurrency: PROBES_AT_ONCE });
  const results = await pMap(first, (result) =>
    hosts.length > CROWD && runsUnreadyApi(result) ? visit(result.host) : result,
  );
  const probed = results.filter((result) => 'facts' in result);
  return {
    hosts: probed.map(({ host, facts }) => ({ host, facts })),
    unreachable: results.filter((result) => 'error' in result),
    live: await clusterFacts(session, probed),
  };
}

function runsUnreadyApi(result: Probed | UnreachableHost): boolean {
  if (!('facts' in result)) return false;
  const { unit, process, apiReady } = result.facts;
  return unit?.service === 'k0scontroller' && process !== undefined && !apiReady;
}

/** Members from before a recovery may have a quorum of their own, and do not speak for the cluster. */
async function clusterFacts(session: Session, probed: readonly Probed[]): Promise<ClusterFacts | undefined> {
  const newest = newestGeneration(probed);
  const speaker = probed.find(({ facts }) => facts.apiReady && generationOf(facts) === newest);
  if (!speaker) return undefined;
  return speaker.live ?? (await probe(session, speaker.host, { reports: true })).live;
}

/** A host that cannot be reached or trusted is an error, never an absent one. */
export function requireReachable(
  unreachable: readonly UnreachableHost[],
  details?: Record<string, unknown>,
): void {
  const errors = unreachable.map(({ error }) => error);
  if (isNotEmpty(errors)) throw combine(errors, details);
}
