import { type Host, isController } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import pMap from 'p-map';
import { fileDestinations } from '../declare/files.js';
import { asError, combine, isNotEmpty } from '../errors.js';
import type { Session } from '../session.js';
import { clusterQueries, parseCluster } from './cluster.js';
import type { ClusterFacts, Observation, ObservedHost, UnreachableHost } from './facts.js';
import { parseHost } from './parse-host.js';
import { currentVersion, generationOf } from './state.js';
import { nodePaths, sysctlPath, unitsAmong } from '../declare/node-paths.js';
import type { Variables } from '../host/variables.js';

/** A probe is light, and a dead host must not keep the others waiting for its place. */
const PROBES_AT_ONCE = 200;
const DEFAULT_DATA_DIR = '/var/lib/k0s';

type Probed = ObservedHost & { live?: ClusterFacts };

/** Asks each host for every fact in one command. One controller answers for the cluster too. */
export async function observe(
  session: Session,
  hosts = session.cluster.hosts,
  { details = false } = {},
): Promise<Observation> {
  const reporter = hosts.find((host) => isController(host.role) && !host.reset);
  const results = await pMap(
    hosts,
    (host) =>
      probe(session, host, { reports: host === reporter, details }).catch(
        (error: unknown): UnreachableHost => {
          session.signal.throwIfAborted();
          if (asError(error).kind !== 'failed') throw error;
          return { host, error: asError(error) };
        },
      ),
    { concurrency: PROBES_AT_ONCE },
  );
  const probed = results.filter((result) => 'facts' in result);
  // Members from before a recovery may have a quorum of their own, and do not speak for the cluster.
  const newest = Math.max(0, ...probed.map(({ facts }) => generationOf(facts)));
  const speaker = probed.find(({ facts }) => facts.apiReady && generationOf(facts) === newest);
  const live = speaker && (speaker.live ?? (await probe(session, speaker.host, { reports: true })).live);
  return {
    hosts: probed.map(({ host, facts }) => ({ host, facts })),
    unreachable: results.filter((result) => 'error' in result),
    live,
  };
}

function nodeQuestions({ node, privateInterface }: Host, paths: readonly string[]): Variables {
  return {
    ZONE_INTERFACE: privateInterface,
    MODULES: node?.kernelModules.join(' '),
    SYSCTLS: Object.keys(node?.sysctls ?? {})
      .map(sysctlPath)
      .join(' '),
    FIREWALL: node?.firewall,
    UNITS: [...unitsAmong(paths).keys()].join(' '),
    NODE_CA: node?.caCert,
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

async function probe(
  session: Session,
  host: Host,
  asked: { reports: boolean; details?: boolean },
  knownFiles?: string[],
): Promise<Probed> {
  const { reports, details } = asked;
  const prepared = nodePaths(session.cluster, host);
  const { cluster, signal } = session;
  const dataDir = host.dataDir ?? DEFAULT_DATA_DIR;
  const files =
    knownFiles ?? fileDestinations(cluster, host, { version: cluster.k0s.version, arch: 'amd64', dataDir });
  const shell = session.shell(host);
  const output = await shell.attempt(
    [
      'probe',
      ...(prepared.length > 0 ? ['probe-node'] : []),
      ...(details ? ['probe-details'] : []),
      'probe-end',
    ].join('+'),
    {
      ...(prepared.length > 0 && nodeQuestions(host, prepared)),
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
  if (!knownFiles && actual.some((path) => !files.includes(path))) return probe(session, host, asked, actual);

  session.emit({ type: 'observed', host: host.name });
  return {
    host,
    facts,
    live: reports && facts.apiReady ? parseCluster(host.name, output.sections) : undefined,
  };
}
