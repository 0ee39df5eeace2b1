import { runsPods } from '@k0sway/config';
import { isDropIn } from '../artifacts/destinations.js';
import { type ClusterDifference, itemsOf, type Subject } from '../compare/difference.js';
import type { Target } from '../declare/declaration.js';
import { changesVersion } from '../declare/roster.js';
import { currentVersion } from '../observe/state.js';
import type { After, Draft, Placing } from './draft.js';
import { fatesOfDropped } from './dropped-files.js';
import { needsRestart } from './read-files.js';
import type { ChangeAction, Harm, Swap, Undo } from './step.js';
import { canDrain } from './workers.js';

/** What stopping k0s on one host is to put right. */
export interface Change {
  target: Target;
  swap: Swap;
  differences: readonly ClusterDifference[];
  extra?: ChangeAction['extra'];
}

/** Differences in these are put right by stopping k0s. */
const RESTARTING: readonly Subject[] = [
  'role',
  'version',
  'binary',
  'unit',
  'flags',
  'running-flags',
  'environment',
  'running-environment',
  'config',
  'api-server',
];

const EXTRA_WORK = {
  before: 'Restart k0s on the new port of the API',
  after: 'Restart k0s again, for its worker profile',
};

/** Absent when k0s can go on running. */
export function changeOf(draft: Draft, target: Target): Change | undefined {
  const { name } = target.host;
  const of = (...subjects: readonly Subject[]): ClusterDifference[] => draft.differencesOf(name, ...subjects);
  const files = of('file').filter((difference) => needsRestart(target, difference));
  const justStarted = draft.options.justStarted?.has(name);
  const unregistered = justStarted ? [] : of('node').filter(({ actual }) => actual === null);
  const takenUp = of('certificate', 'worker-profile').filter(({ unrepairable }) => !unrepairable);
  const differences = [...of(...RESTARTING), ...files, ...unregistered, ...takenUp];
  if (differences.length === 0) return undefined;
  const gone = changesVersion(target) ? fatesOfDropped(target) : undefined;
  const removed = [...(gone?.removed ?? []), ...(gone?.restored ?? [])].filter(isDropIn);
  const swap: Swap = {
    binary: of('binary').length > 0,
    config: of('config').length > 0,
    service: of('role', 'unit', 'flags', 'environment').length > 0,
    files: itemsOf(files),
    ...(removed.length > 0 && { removed }),
    server: of('api-server')[0]?.expected as string | undefined,
    profile: takenUp.some(({ subject }) => subject === 'worker-profile') || undefined,
  };
  return { target, swap, differences };
}

/** Takes one thing out of a change, for a restart of its own. The rest is absent if nothing is left. */
export function splitChange(
  { target, swap, differences }: Change,
  part: 'server' | 'profile',
): { part: Change; rest?: Change } {
  const [subject, extra] =
    part === 'server' ? ['api-server', 'before' as const] : ['worker-profile', 'after' as const];
  const own = differences.filter((difference) => difference.subject === subject);
  const others = differences.filter((difference) => difference.subject !== subject);
  const rest =
    others.length > 0 ? { target, swap: { ...swap, [part]: undefined }, differences: others } : undefined;
  return { part: { target, swap: { [part]: swap[part] }, differences: own, extra: rest && extra }, rest };
}

export function planChange(
  draft: Draft,
  { target, swap, differences, extra }: Change,
  undo: Undo,
  placing: Placing,
): string {
  const { host, facts } = target;
  const givesUpPods = runsPods(facts.unit?.role ?? host.role) && !runsPods(host.role);
  const drain = !extra && (changesVersion(target) || givesUpPods) && canDrain(draft, target);
  const work = extra ? EXTRA_WORK[extra] : describeChange(target);
  const title = drain ? `Drain, ${work.charAt(0).toLowerCase()}${work.slice(1)}, uncordon` : work;
  const harm = facts.process || extra === 'after' ? harmOfStopping(drain) : 'none';
  return draft.add(host.name, { kind: 'change', swap, undo, drain, extra }, title, {
    name: extra,
    ...placing,
    harm,
    differences,
  });
}

function describeChange(target: Target): string {
  const { facts, binary } = target;
  if (changesVersion(target)) return `Upgrade k0s from ${currentVersion(facts)} to ${binary.version}`;
  return facts.process ? 'Restart k0s with the changes' : 'Start k0s with the changes';
}

export function harmOfStopping(drain: boolean): Harm {
  return drain ? 'drain' : 'restart';
}

/** For a host that is as it should be, but whose k0s is stopped or not yet ready. */
export function planResuming(draft: Draft, { host, facts }: Target, after?: After): string {
  const title = facts.process ? 'Wait for its API server' : 'Start k0s';
  const differences = draft.differencesOf(host.name, 'service');
  return draft.add(host.name, { kind: 'start', mode: 'resume' }, title, { after, differences });
}
