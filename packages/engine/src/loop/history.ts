import { type Host, isController } from '@k0sway/config';
import pMap from 'p-map';
import { asError } from '../errors.js';
import { linesOf } from '../host/sections.js';
import type { Observation } from '../observe/facts.js';
import { operatorName } from '../operator.js';
import type { Session } from '../session.js';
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

export async function historyIn(session: Session, hosts: readonly Host[]): Promise<History> {
  const unreachable: History['unreachable'] = [];
  const read = async (host: Host): Promise<string[]> => {
    try {
      const { stdout } = await session.shell(host).run('history', { ENTRY: '' }, { signal: session.signal });
      return linesOf(stdout);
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
  observation: Observation,
): Promise<void> {
  const entries = entriesOf(report);
  const shared = entries.filter(({ host, entry }) => host === undefined || entry.outcome === 'removed');
  const own = Map.groupBy(entries, ({ host }) => host);
  const outcomes = new Map(report.hosts.map(({ name, outcome }) => [name, outcome]));
  const controllers = new Set(
    observation.hosts.map(({ host }) => host).filter(({ role }) => isController(role)),
  );
  const write = async (host: Host): Promise<void> => {
    const outcome = outcomes.get(host.name);
    if (outcome === 'removed' || outcome === 'skipped') return;
    const due = [...(controllers.has(host) ? shared : []), ...(own.get(host.name) ?? [])];
    if (due.length === 0) return;
    await append(
      session,
      host,
      due.map(({ entry }) => entry),
    ).catch(() => undefined);
  };
  await pMap(session.cluster.hosts, write, { concurrency: HOSTS_AT_ONCE });
}

/** For what is done without a plan. A credential that cannot be noted is not handed out. */
export function noteDeed(session: Session, controller: Host, deed: string): Promise<void> {
  const at = new Date().toISOString();
  return append(
    session,
    controller,
    [{ at, by: operatorName(), subject: 'cluster', outcome: 'changed', steps: [deed] }],
    true,
  );
}

/** Without `always`, a host that has no record of ours gets no history either. */
async function append(
  session: Session,
  host: Host,
  entries: readonly HistoryEntry[],
  always = false,
): Promise<void> {
  const text = entries.map((entry) => JSON.stringify(session.redactor.value(entry))).join('\n');
  await session
    .shell(host)
    .run('history', { ENTRY: text, KEEP: ENTRIES_KEPT, ALWAYS: always }, { timeoutMs: 10_000 });
}

/** One for the cluster's own steps, if it had any, and one for each host that was touched. */
function entriesOf(report: RunReport): { host?: string; entry: HistoryEntry }[] {
  const at = new Date().toISOString();
  const by = operatorName();
  const taken = Map.groupBy(
    report.steps.filter(({ status }) => status !== 'skipped'),
    ({ host }) => host,
  );
  const subjects: { name?: string; outcome: HostOutcome }[] = report.hosts.filter(
    ({ outcome }) => outcome !== 'untouched',
  );
  const clusterSteps = taken.get(undefined);
  if (clusterSteps)
    subjects.unshift({ outcome: clusterSteps.some(({ error }) => error) ? 'failed' : 'changed' });
  return subjects.map(({ name, outcome }) => {
    const steps = (taken.get(name) ?? [])
      .slice(-STEPS_LISTED)
      .map(({ title, status }) => (status === 'done' ? title : `${title} (${status})`));
    return { host: name, entry: { at, by, subject: name ?? 'cluster', outcome, steps } };
  });
}
