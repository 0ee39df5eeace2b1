import type { Declaration } from '../declare/declaration.js';
import type { StepStatus } from '../events.js';
import type { Plan, Step } from '../plan/step.js';
import type { StepResult } from '../run/scheduler.js';

export type HostOutcome =
  'untouched' | 'installed' | 'upgraded' | 'changed' | 'removed' | 'rolled-back' | 'failed' | 'skipped';

export interface RunReport {
  changed: boolean;
  hosts: { name: string; outcome: HostOutcome }[];
  steps: { id: string; host?: string; title: string; status: StepStatus; error?: string }[];
  /** Hosts that did not answer, and that the run went on without. */
  skipped: string[];
  /** Steps that wait for a maintenance window. */
  deferred: { id: string; host?: string; title: string }[];
  notices: readonly string[];
  /** Each declared stack that the run covered. */
  stacks: { name: string; files: string[]; changed: boolean }[];
}

/** These leave k0s on the host as it was. */
const PRELIMINARY: readonly Step['action']['kind'][] = [
  'checkpoint',
  'check-ports',
  'stage',
  'try-binary',
  'backup',
  'revoke-tokens',
  'close-roll',
];
/** And so do these errors. */
const HARMLESS_FAILURES = ['quorum', 'helm-busy', 'drain-failed', 'change-failed'];
/** Of a host's outcomes, the first in this list stands for it. */
const RANKED: readonly HostOutcome[] = [
  'rolled-back',
  'failed',
  'installed',
  'removed',
  'upgraded',
  'changed',
];

/** `declaration` and `plan` are the latest. */
export function reportOf(results: readonly StepResult[], declaration: Declaration, plan: Plan): RunReport {
  const { cluster, stacks = [] } = declaration;
  const skipped = new Set(declaration.skipped.map(({ host }) => host.name));
  const outcomes = new Map<string | undefined, Set<HostOutcome>>();
  for (const result of results)
    outcomes.set(result.step.host, (outcomes.get(result.step.host) ?? new Set()).add(outcomeOf(result)));
  const done = results.filter(({ status }) => status === 'done').map(({ step }) => step.action);
  return {
    changed: results.some(
      (result) =>
        outcomeOf(result) !== 'untouched' || (result.status === 'done' && result.step.differences.length > 0),
    ),
    hosts: cluster.hosts.map(({ name }) => ({
      name,
      outcome: skipped.has(name)
        ? 'skipped'
        : (RANKED.find((outcome) => outcomes.get(name)?.has(outcome)) ?? 'untouched'),
    })),
    steps: results
      .filter(({ step }) => step.action.kind !== 'checkpoint')
      .map(({ step: { id, host, title }, status, error }) => ({
        id,
        host,
        title,
        status,
        error: error?.message,
      })),
    skipped: [...skipped],
    deferred: plan.deferred.map(({ id, host, title }) => ({ id, host, title })),
    notices: plan.notices,
    stacks: stacks.map(({ name, files }) => ({
      name,
      files: files.map((file) => file.name),
      changed: done.some((action) => 'stack' in action && action.stack === name),
    })),
  };
}

function outcomeOf({ step: { action, differences }, status, error }: StepResult): HostOutcome {
  if (status === 'skipped' || PRELIMINARY.includes(action.kind)) return 'untouched';
  if (error?.code === 'rolled-back') return 'rolled-back';
  if (error) return HARMLESS_FAILURES.includes(error.code) ? 'untouched' : 'failed';
  if (action.kind === 'start' && action.mode !== 'resume') return 'installed';
  if (action.kind === 'reset') return 'removed';
  const upgraded = action.kind === 'change' && differences.some(({ subject }) => subject === 'version');
  return upgraded ? 'upgraded' : 'changed';
}
