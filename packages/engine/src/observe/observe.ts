import { type Host, isController } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import pMap from 'p-map';
import { fileDestinations } from '../declare/files.js';
import { asError, combine, isNotEmpty } from '../errors.js';
import type { Session } from '../session.js';
import { clusterQueries, parseCluster } from './cluster.js';
import type { ClusterFacts, Observation, ObservedHost, UnreachableHost } from './facts.js';
import { parseHost } from './parse-host.js';
import { currentVersion } from './state.js';

/** A probe is light, and a dead host must not keep the others waiting for its place. */
const PROBES_AT_ONCE = 200;
const DEFAULT_DATA_DIR = '/var/lib/k0s';

type Probed = ObservedHost & { live?: ClusterFacts };

/** Asks each host for every fact in one command. One controller answers for the cluster too. */
export async function observe(session: Session, hosts = session.cluster.hosts): Promise<Observation> {
  const reporter = hosts.find((host) => isController(host.role) && !host.reset);
  const results = await pMap(
    hosts,
    (host) =>
      probe(session, host, host === reporter).catch((error: unknown): UnreachableHost => {
        session.signal.throwIfAborted();
        if (asError(error).kind !== 'failed') throw error;
        return { host, error: asError(error) };
      }),
    { concurrency: PROBES_AT_ONCE },
  );
  const probed = results.filter((result) => 'facts' in result);
  const deputy = probed.find(({ facts }) => facts.apiReady);
  const live =
    probed.find((result) => result.live)?.live ?? (deputy && (await probe(session, deputy.host, true)).live);
  return {
    hosts: probed.map(({ host, facts }) => ({ host, facts })),
    unreachable: results.filter((result) => 'error' in result),
    live,
  };
}

/** A host that cannot be reached or trusted is an error, never an absent one. */
export function requireReachable(
  unreachable: readonly UnreachableHost[],
  details?: Record<string, unknown>,
): void {
  const errors = unreachable.map(({ error }) => error);
  if (isNotEmpty(errors)) throw combine(errors, details);
}

async function probe(session: Session, host: Host, reports: boolean, knownFiles?: string[]): Promise<Probed> {
  const { cluster, signal } = session;
  const dataDir = host.dataDir ?? DEFAULT_DATA_DIR;
  const files =
    knownFiles ?? fileDestinations(cluster, host, { version: cluster.k0s.version, arch: 'amd64', dataDir });
  const shell = session.shell(host);
  const output = await shell.attempt(
    'probe',
    {
      BINARY: host.installPath,
      USE_EXISTING: host.binary.from === 'existing',
      DATA_DIR: dataDir,
      CONFIG: host.configPath ?? '/etc/k0s/k0s.yaml',
      TOKEN: host.tokenPath ?? '/etc/k0s/k0stoken',
      FILES: files,
      ...(reports ? clusterQueries(cluster) : { QUERIES: '' }),
    },
    { signal },
  );
  if (!output.sections.has('end')) {
    throw new K0swayError('probe-failed', shell.failure(output).message, { host: host.name });
  }
  const facts = parseHost(host.name, output.sections, files);

  // A destination can depend on what has only now been learned.
  const version = cluster.k0s.version ?? currentVersion(facts);
  const actual = fileDestinations(cluster, host, {
    version,
    arch: facts.machine.arch,
    dataDir: facts.paths.dataDir,
  });
  if (!knownFiles && actual.some((path) => !files.includes(path)))
    return probe(session, host, reports, actual);

  session.emit({ type: 'observed', host: host.name });
  return {
    host,
    facts,
    live: reports && facts.apiReady ? parseCluster(host.name, output.sections) : undefined,
  };
}
