import { posix } from 'node:path';
import { runsPods } from '@k0sway/config';
import { plain } from '@k0sway/drift';
import { type ClusterDifference, itemsOf, type Subject } from '../compare/difference.js';
import type { Target } from '../declare/declaration.js';
import { changesVersion } from '../declare/roster.js';
import { currentVersion } from '../observe/state.js';
import type { After, Draft, Placing } from './draft.js';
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
  const swap: Swap = {
    binary: of('binary').length > 0,
    config: of('config').length > 0,
    service: of('role', 'unit', 'flags', 'environment').length > 0,
    files: itemsOf(files),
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

function needsRestart(target: Target, { item, key = '' }: ClusterDifference): boolean {
  const file = target.files.find(({ destination }) => destination === item);
  const sameContent = / (mode|user|group)$/.test(key);
  if (!file || sameContent) return false;
  return file.restart ?? isReadAtStart(target, file.destination);
}

/** Whether k0s reads a file only as it starts. It watches containerd's drop-ins, manifests and images for itself. */
function isReadAtStart(target: Target, destination: string): boolean {
  if (destination.startsWith('/etc/k0s/')) return !destination.startsWith('/etc/k0s/containerd.d/');
  return /\/k0s(controller|worker)\.service\.d\//.test(destination) || isNamedBySettings(target, destination);
}

/** Whether k0s's flags, environment or k0s.yaml name the file or its directory. */
export function isNamedBySettings({ install, config }: Target, destination: string): boolean {
  const { 'data-dir': dataDir, config: configPath, 'token-file': tokenPath, ...flags } = install.flags;
  const settings = JSON.stringify(plain([flags, install.environment, config]));
  const named = settings.match(/\/[^\s"',:=]+/g) ?? [];
  return named.some((path) => path === destination || path.replace(/\/$/, '') === posix.dirname(destination));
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
