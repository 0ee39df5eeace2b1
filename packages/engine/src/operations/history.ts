import type { Cluster, Host } from '@k0sway/config';
import pMap from 'p-map';
import { asError } from '../errors.js';
import { groupBy } from '../group-by.js';
import { linesOf } from '../host/sections.js';
import { selectHosts, type Selection } from '../host/select.js';
import { operatorName } from '../operator.js';
import { type EngineOptions, type Session, withSession } from '../session.js';
import type { HostOutcome, RunReport } from './outcome.js';

const ENTRIES_KEPT = 200;
const STEPS_LISTED = 20;
const HOSTS_AT_ONCE = 100;

export interface HistoryEntry {
  at: string;
  /** `user@machine` */
  by: string;
  /** The host that it happened to, or `cluster`. */
  subject: string;
  outcome: HostOutcome;
  steps: string[];
}

export interface History {
  /** Oldest first. */
  entries: HistoryEntry[];
  unreachable: { host: string; message: string }[];
}

/** Read-only. Who changed what, when and with what result, as the hosts remember it. */
export function history(cluster: Cluster, options: EngineOptions & Selection = {}): Promise<History> {
  return withSession(cluster, options, (session) => historyIn(session, selectHosts(cluster, options)));
}

export async function historyIn(session: Session, hosts: readonly Host[]): Promise<History> {
  const unreachable: History['unreachable'] = [];
  const read = async (host: Host): Promise<string[]> => {
    try {
      return linesOf(
        (await session.shell(host).run('history', { ENTRY: '' }, { signal: session.signal })).stdout,
      );
    } catch (error) {
      session.signal.throwIfAborted();
      unreachable.push({ host: host.name, message: asError(error).message });
      return [];
    }
  };
  const lines = new Set((await pMap(hosts, read, { concurrency: HOSTS_AT_ONCE })).flat());
  return { entries: [...lines].flatMap(parseEntry).sort((a, b) => a.at.localeCompare(b.at)), unreachable };
}

function parseEntry(line: string): HistoryEntry[] {
  try {
    const entry = JSON.parse(line) as HistoryEntry;
    return typeof entry.at === 'string' ? [entry] : [];
  } catch {
    return [];
  }
}

/** What concerns the cluster, or a host that is gone, is kept on the controllers. A host that cannot take its entry goes without. */
export async function noteInHistory(
  session: Session,
  report: RunReport,
  controllers: readonly Host[],
): Promise<void> {
  const [at, by] = [new Date().toISOString(), operatorName()];
  const taken = groupBy(
    report.steps.filter(({ status }) => status !== 'skipped'),
    ({ host }) => host,
  );
  const entry = (host: string | undefined, outcome: HostOutcome): string => {
    const steps = (taken.get(host) ?? [])
      .slice(-STEPS_LISTED)
      .map(({ title, status }) => (status === 'done' ? title : `${title} (${status})`));
    return JSON.stringify(session.redactor.value({ at, by, subject: host ?? 'cluster', outcome, steps }));
  };
  const shared = [
    ...(taken.has(undefined)
      ? [entry(undefined, taken.get(undefined)?.some(({ error }) => error) ? 'failed' : 'changed')]
      : []),
    ...report.hosts
      .filter(({ outcome }) => outcome === 'removed')
      .map(({ name, outcome }) => entry(name, outcome)),
  ];
  const outcomes = new Map(report.hosts.map(({ name, outcome }) => [name, outcome]));
  const write = async (host: Host): Promise<void> => {
    const outcome = outcomes.get(host.name) ?? 'untouched';
    const entries = [
      ...(controllers.includes(host) ? shared : []),
      ...(outcome === 'untouched' ? [] : [entry(host.name, outcome)]),
    ];
    if (entries.length === 0 || outcome === 'removed' || outcome === 'skipped') return;
    await session
      .shell(host)
      .run('history', { ENTRY: entries.join('\n'), KEEP: ENTRIES_KEPT }, { timeoutMs: 10_000 })
      .catch(() => undefined);
  };
  await pMap(session.cluster.hosts, write, { concurrency: HOSTS_AT_ONCE });
}
