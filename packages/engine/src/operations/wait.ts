import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, isController, runsPods } from '@k0sway/config';
import { isK0swayError } from '@k0sway/secrets';
import { managesK0s } from '../declare/intent.js';
import { hasJoined, installedNodeName } from '../observe/state.js';
import { selectHosts, type Selection } from '../host/select.js';
import { apiOf, KubeApi } from '../kube/api.js';
import type { KubeNode, KubePod } from '../kube/objects.js';
import { PATHS } from '../kube/paths.js';
import { follow } from '../kube/watch.js';
import type { Observation, ObservedHost } from '../observe/facts.js';
import { observe, requireReachable } from '../observe/observe.js';
import { type EngineOptions, type Session, withSession } from '../session.js';
import { writeEntry } from '../store.js';
import { judgeReadiness, type NotReady, type Readiness } from './readiness.js';

export interface WaitOptions extends EngineOptions, Selection {
  /** Defaults to the file's `options.wait.timeout`. */
  timeoutMs?: number;
}

type Waiting = Selection & { timeoutMs: number; scope?: string };

/** Read-only. Waits until the nodes are Ready and kube-system's pods run. A host that cannot be reached is an error. */
export function wait(cluster: Cluster, options: WaitOptions = {}): Promise<Readiness> {
  return withSession(cluster, options, async (session) => {
    const selected = selectHosts(cluster, options);
    const observation = await observe(
      session,
      cluster.hosts.filter((host) => !host.reset && (selected.includes(host) || isController(host.role))),
    );
    requireReachable(observation.unreachable);
    return awaitReadiness(session, observation, {
      ...options,
      timeoutMs: options.timeoutMs ?? cluster.options.wait.timeoutMs,
    });
  });
}

export async function awaitReadiness(
  session: Session,
  first: Observation,
  options: Waiting,
): Promise<Readiness> {
  let latest: Readiness | undefined;
  try {
    await untilReady(session, first, options, (readiness) => (latest = readiness));
  } catch (error) {
    // A time limit on the whole command that runs out here gives the same answer as the wait's own.
    const reason: unknown = session.signal.reason;
    if (!isK0swayError(reason) || reason.code !== 'timeout') throw error;
  }
  const readiness = session.redactor.value(
    latest ??
      judgeReadiness(
        [],
        [],
        [],
        [{ kind: 'api', name: session.cluster.name, reason: 'not checked in time' }],
      ),
  );
  await writeEntry(session.store, 'readiness', readiness);
  return readiness;
}

async function untilReady(
  session: Session,
  first: Observation,
  options: Waiting,
  report: (readiness: Readiness) => void,
): Promise<void> {
  const deadline = Date.now() + options.timeoutMs;
  const selected = new Set(selectHosts(session.cluster, options));
  const counts = ({ host, facts }: ObservedHost): boolean =>
    selected.has(host) &&
    !host.reset &&
    managesK0s(host) &&
    (options.scope !== 'upgrade' || hasJoined(facts));
  const hosts = first.hosts.map(({ host }) => host);

  for (let observation = first; ;) {
    const concerned = observation.hosts.filter(counts);
    const expected = concerned
      .filter(({ host }) => runsPods(host.role))
      .map(({ host, facts }) =>
        facts.unit ? installedNodeName(facts) : (host.hostname ?? installedNodeName(facts)),
      );
    const down = concerned.flatMap(serviceProblem);
    const { nodes, systemPods } = observation.live ?? (await ownNodes(session, concerned));
    let readiness = judgeReadiness(expected, nodes, systemPods, down);
    if (!readiness.ready && observation.live && down.length === 0)
      readiness = await watch(session, observation, expected, readiness, deadline);
    report(readiness);
    session.signal.throwIfAborted();
    if (readiness.ready || Date.now() >= deadline) return;
    announce(session, readiness);
    await sleep(500, undefined, { signal: session.signal });
    observation = await observe(session, hosts);
    requireReachable(observation.unreachable);
  }
}

/** A node reads Ready for a while after its kubelet has stopped, so the host has a say too. */
function serviceProblem({ host, facts }: ObservedHost): NotReady[] {
  const kind = isController(host.role) ? 'api' : 'node';
  if (!facts.process)
    return [{ kind, name: host.name, reason: facts.unit ? 'k0s is not running' : 'k0s is not installed' }];
  return kind === 'api' && !facts.apiReady
    ? [{ kind, name: host.name, reason: 'its API server is not ready' }]
    : [];
}

function announce({ emit }: Session, { notReady: [first, ...rest] }: Readiness): void {
  if (first)
    emit({
      type: 'waiting',
      message: `${first.kind} ${first.name}: ${first.reason}${rest.length > 0 ? `, and ${rest.length} more` : ''}`,
    });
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
  let readiness = known;
  const update = (change: typeof seen): void => {
    const { nodes, pods } = Object.assign(seen, change);
    if (!nodes || !pods || signal.aborted) return;
    const before = readiness.notReady.length;
    readiness = judgeReadiness(expected, nodes, pods);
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

/** In a cluster that is managed elsewhere, each worker may read its own node and no more. */
export async function ownNodes(
  session: Session,
  hosts: readonly ObservedHost[],
): Promise<{ nodes: KubeNode[]; systemPods: KubePod[] }> {
  const outside = !session.cluster.hosts.some(({ role }) => isController(role));
  const joined = outside ? hosts.filter(({ facts }) => facts.kubeletServer) : [];
  const nodes = await Promise.all(
    joined.map(async ({ host, facts }) => {
      const words = ['--request-timeout=5s', 'get', '--raw', `${PATHS.nodes}/${installedNodeName(facts)}`];
      const api = new KubeApi(session, [{ host, paths: facts.paths }], 'kubelet.conf');
      const text = await api.kubectl(words, { tolerate: /./, timeoutMs: 30_000, signal: session.signal });
      return text === '' ? [] : [JSON.parse(text) as KubeNode];
    }),
  );
  return { nodes: nodes.flat(), systemPods: [] };
}
