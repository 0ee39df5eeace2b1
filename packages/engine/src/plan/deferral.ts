import { type Cluster, type Host, isWindowOpen } from '@k0sway/config';
import type { Step } from './step.js';

/** These serve only the steps that follow them. */
const PREPARATORY: readonly Step['action']['kind'][] = [
  'checkpoint',
  'stage',
  'try-binary',
  'backup',
  'check-ports',
];

/** Whether the step would disturb a host outside its maintenance window. */
export function mustWait(
  { pools, options }: Cluster,
  hostNamed: (name: string) => Host | undefined,
  step: Step,
  now: Date,
): boolean {
  return disturbedBy(step).some((name) => {
    const window = pools[hostNamed(name)?.pool ?? '']?.maintenanceWindow ?? options.maintenanceWindow;
    return window !== undefined && !isWindowOpen(window, now);
  });
}

/** Of the steps on the cluster as a whole, only Autopilot's drains, and its differences name the hosts. */
function disturbedBy({ host, harm, differences }: Step): string[] {
  if (host) return harm === 'none' ? [] : [host];
  return harm === 'drain' ? differences.map((difference) => difference.host ?? '') : [];
}

/** Sets aside the disruptive steps of hosts outside their window, all that wait for them, and all that only serve them. */
export function deferOutsideWindows(
  cluster: Cluster,
  steps: readonly Step[],
  now: Date,
): { steps: Step[]; deferred: Step[] } {
  const hosts = new Map(cluster.hosts.map((host) => [host.name, host]));
  const deferred = new Set<string>();
  for (const step of steps) {
    const blocked = !step.always && step.after.some((id) => deferred.has(id));
    if (blocked || mustWait(cluster, (name) => hosts.get(name), step, now)) deferred.add(step.id);
  }
  if (deferred.size > 0) {
    deferWholeHosts(steps, deferred);
    deferIdleTidying(steps, deferred);
    deferUnneededPreparation(steps, deferred);
  }
  return {
    steps: steps
      .filter(({ id }) => !deferred.has(id))
      .map((step) => ({ ...step, after: step.after.filter((id) => !deferred.has(id)) })),
    deferred: steps.filter(({ id, action }) => deferred.has(id) && action.kind !== 'checkpoint'),
  };
}

/** A host is not half installed, or half removed, to wait. */
function deferWholeHosts(steps: readonly Step[], deferred: Set<string>): void {
  const decisive = steps.filter(
    ({ id, action }) => deferred.has(id) && ['start', 'reset'].includes(action.kind),
  );
  const halted = new Set(decisive.map(({ host }) => host));
  for (const { id, host } of steps) if (host && halted.has(host)) deferred.add(id);
}

function deferIdleTidying(steps: readonly Step[], deferred: Set<string>): void {
  for (const { id, always, after, differences } of steps) {
    if (always && differences.length === 0 && after.every((other) => deferred.has(other))) deferred.add(id);
  }
}

function deferUnneededPreparation(steps: readonly Step[], deferred: Set<string>): void {
  const needed = new Set<string>();
  for (const { id, action, after } of steps.toReversed()) {
    if (PREPARATORY.includes(action.kind) && !needed.has(id)) deferred.add(id);
    if (!deferred.has(id)) after.forEach((other) => needed.add(other));
  }
}
