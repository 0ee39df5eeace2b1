import { setTimeout as sleep } from 'node:timers/promises';
import { isController, runsPods } from '@k0sway/config';
import { isK0swayError } from '@k0sway/secrets';
import { managesK0s } from '../declare/intent.js';
import { selectHosts, type Selection } from '../host/select.js';
import { apiOf } from '../kube/api.js';
import type { KubeNode, KubePod } from '../kube/objects.js';
import { PATHS } from '../kube/paths.js';
import { follow } from '../kube/watch.js';
import type { Observation, ObservedHost } from '../observe/facts.js';
import { observe, requireReachable } from '../observe/observe.js';
import { hasJoined, installedNodeName } from '../observe/state.js';
import type { Session } from '../session.js';
import { writeEntry } from '../store.js';
import { ownNodes } from './own-nodes.js';
import { judgeReadiness, type NotReady, type Readiness } from './readiness.js';
import { systemComponents } from './system-components.js';

interface Waiting extends Selection {
  timeoutMs: number;
  scope?: string;
}

/** Resolves when all is ready or the time is up, and stores the answer. */
export async function awaitReadiness(
  session: Session,
  first: Observation,
  options: Waiting,
): Promise<Readiness> {
  const unchecked: NotReady = { kind: 'api', name: session.cluster.name, reason: 'not checked in time' };
  let latest: Readiness | undefined;
  try {
    for await (const readiness of readings(session, first, options)) latest = readiness;
  } catch (error) {
    // A time limit on the whole command that runs out here gives the same answer as the wait's own.
    const reason: unknown = session.signal.reason;
    if (!isK0swayError(reason) || reason.code !== 'timeout') throw error;
  }
  const readiness = session.redactor.value(latest ?? judgeReadiness([], [], [], [unchecked]));
  await writeEntry(session.store, 'readiness', readiness);
  return readiness;
}

async function* readings(session: Session, first: Observation, options: Waiting): AsyncGenerator<Readiness> {
  const deadline = Date.now() + options.timeoutMs;
  const selected = new Set(selectHosts(session.cluster, options));
  const counts = ({ host, facts }: ObservedHost): boolean =>
    selected.has(host) &&
    !host.reset &&
    managesK0s(host) &&
    (options.scope !== 'upgrade' || hasJoined(facts));
  const hosts = first.hosts.map(({ host }) => host);

  let observation = first;
  for (;;) {
    const concerned = observation.hosts.filter(counts);
    const expected = concerned.filter(({ host }) => runsPods(host.role)).map(expectedNodeName);
    const down = concerned.flatMap(serviceProblem);
    const { nodes, systemPods } = observation.live ?? (await ownNodes(session, concerned));
    let readiness = judgeReadiness(expected, nodes, systemPods, down, systemComponents(observation));
    if (!readiness.ready && observation.live && down.length === 0)
      readiness = await watch(session, observation, expected, readiness, deadline);
    yield readiness;
    session.signal.throwIfAborted();
    if (readiness.ready || Date.now() >= deadline) return;
    announce(session, readiness);
    await sleep(500, undefined, { signal: session.signal });
    observation = await observe(session, hosts);
    requireReachable(observation.unreachable);
  }
}

function expectedNodeName({ host, facts }: ObservedHost): string {
  return facts.unit ? installedNodeName(facts) : (host.hostname ?? installedNodeName(facts));
}

/** A node reads Ready for a while after its kubelet has stopped, so the host has a say too. */
function serviceProblem({ host: { name, role }, facts }: ObservedHost): NotReady[] {
  const kind = isController(role) ? 'api' : 'node';
  if (!facts.process)
    return [{ kind, name, reason: facts.unit ? 'k0s is not running' : 'k0s is not installed' }];
  if (kind === 'api' && !facts.apiReady) return [{ kind, name, reason: 'its API server is not ready' }];
  return [];
}

function announce({ emit }: Session, { notReady: [first, ...rest] }: Readiness): void {
  if (!first) return;
  const more = rest.length > 0 ? `, and ${rest.length} more` : '';
  emit({ type: 'waiting', message: `${first.kind} ${first.name}: ${first.reason}${more}` });
}

/** Resolves when all is ready, at the deadline, or when the API goes away. */
async function watch(
  session: Session,
  observation: Observation,
  expected: string[],
  known: Readiness,
  deadline: number,
): Promise<Readiness> {
  const api = apiOf(session, observation.hosts);
  const done = new AbortController();
  const timer = setTimeout(() => done.abort(), Math.max(0, deadline - Date.now()));
  const signal = AbortSignal.any([session.signal, done.signal]);
  const seen: { nodes?: KubeNode[]; pods?: KubePod[] } = {};
  const components = systemComponents(observation);
  let readiness = known;
  const update = (change: typeof seen): void => {
    const { nodes, pods } = Object.assign(seen, change);
    if (!nodes || !pods || signal.aborted) return;
    const before = readiness.notReady.length;
    readiness = judgeReadiness(expected, nodes, pods, [], components);
    if (readiness.ready) done.abort();
    else if (readiness.notReady.length !== before) announce(session, readiness);
  };
  announce(session, readiness);
  try {
    await Promise.all([
      follow<KubeNode>(api, PATHS.nodes, signal, (nodes) => update({ nodes })),
      follow<KubePod>(api, PATHS.systemPods, signal, (pods) => update({ pods })),
    ]);
  } catch (error) {
    if (!isK0swayError(error) || error.code !== 'command-failed') throw error;
  } finally {
    clearTimeout(timer);
    done.abort();
  }
  return readiness;
}
