import { datastoreOf, type Host } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import { fileDestinations } from '../artifacts/destinations.js';
import { nodePaths, sysctlPath, unitsAmong } from '../artifacts/node-paths.js';
import { pinFor } from '../artifacts/pin.js';
import type { Sections } from '../host/sections.js';
import type { Variables } from '../host/variables.js';
import type { Session } from '../session.js';
import { clusterQueries, parseCluster } from './cluster.js';
import type { ClusterFacts, HostFacts, ObservedHost } from './facts.js';
import { parseHost } from './parse-host.js';
import { currentVersion, placeOf, recordedFiles, sqlitePath } from './state.js';

const DEFAULT_DATA_DIR = '/var/lib/k0s';

export interface Probed extends ObservedHost {
  live?: ClusterFacts;
}

interface Questions {
  /** It answers for the cluster too, if its API is ready. */
  reports: boolean;
  details?: boolean;
}

/** Reads one host, and writes nothing there. */
export async function probe(session: Session, host: Host, questions: Questions): Promise<Probed> {
  const { cluster } = session;
  const { version } = pinFor(cluster, host);
  const dataDir = host.dataDir ?? DEFAULT_DATA_DIR;
  const stated = datastoreOf(cluster.k0s.config, host.role, dataDir);
  const guessed = {
    files: fileDestinations(cluster, host, { version, dataDir }),
    sqlite: stated.kind === 'sqlite' ? stated.path : undefined,
  };
  let { facts, sections } = await ask(session, host, questions, guessed);

  // Where to look can depend on what has only now been learned.
  const wanted = fileDestinations(cluster, host, placeOf(facts, version ?? currentVersion(facts)));
  const actual = { files: [...new Set([...wanted, ...recordedFiles(facts)])], sqlite: sqlitePath(facts) };
  const missedDatabase = !facts.datastore && actual.sqlite !== undefined && actual.sqlite !== guessed.sqlite;
  if (missedDatabase || actual.files.some((path) => !guessed.files.includes(path))) {
    ({ facts, sections } = await ask(session, host, questions, actual));
  }

  session.emit({ type: 'observed', host: host.name });
  const live = questions.reports && facts.apiReady ? parseCluster(host.name, sections) : undefined;
  return { host, facts, live };
}

async function ask(
  session: Session,
  host: Host,
  { reports, details }: Questions,
  { files, sqlite }: { files: readonly string[]; sqlite?: string },
): Promise<{ facts: HostFacts; sections: Sections }> {
  const { cluster, signal } = session;
  const prepared = nodePaths(cluster, host);
  const scripts = ['probe', prepared.length > 0 && 'probe-node', details && 'probe-details', 'probe-end'];
  const variables = {
    ...(prepared.length > 0 && nodeQueries(host, prepared)),
    BINARY: host.installPath,
    USE_EXISTING: host.binary.from === 'existing',
    DATA_DIR: host.dataDir ?? DEFAULT_DATA_DIR,
    KUBELET_ROOT_DIR: host.kubeletRootDir,
    SQLITE: sqlite,
    CONFIG: host.configPath ?? '/etc/k0s/k0s.yaml',
    TOKEN: host.tokenPath ?? '/etc/k0s/k0stoken',
    FILES: files,
    ...(reports ? clusterQueries(cluster) : { QUERIES: '' }),
  };
  const shell = session.shell(host);
  const output = await shell.attempt(scripts.filter(Boolean).join('+'), variables, { signal });
  const { sections } = output;
  if (!sections.has('end')) {
    throw new K0swayError('probe-failed', shell.failure(output).message, { host: host.name });
  }
  return { facts: parseHost(host.name, sections, files), sections };
}

function nodeQueries({ node, privateInterface }: Host, paths: readonly string[]): Variables {
  const sysctls = Object.keys(node?.sysctls ?? {});
  return {
    ZONE_INTERFACE: privateInterface,
    MODULES: node?.kernelModules.join(' '),
    SYSCTLS: sysctls.map(sysctlPath).join(' '),
    FIREWALL: node?.firewall,
    UNITS: [...unitsAmong(paths).keys()].join(' '),
    NODE_CA: node?.caCert,
  };
}
