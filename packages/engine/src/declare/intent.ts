import { type Cluster, type Host, isController, type Role } from '@k0sway/config';
import type { ObservedHost } from '../observe/facts.js';
import { hasJoined, installedRole, stateOf } from '../observe/state.js';
import type { Aspect, Intent, Scope } from './declaration.js';
import { movedFixtures } from './fixtures.js';
import { isFresh } from './roster.js';

/** How far a run goes: which part of the file, and which hosts. */
export interface Reach {
  scope: Scope;
  selected: ReadonlySet<Host>;
}

const EVERYTHING: readonly Aspect[] = ['binary', 'service', 'config', 'files'];
const ASPECTS: Record<Scope, readonly Aspect[]> = {
  all: EVERYTHING,
  upgrade: ['binary'],
  helm: ['config'],
  install: [],
  manifests: [],
  remove: [],
  maintain: [],
};

/** A controller can take on or give up pods and keep its datastore. */
function changesInPlace(from: Role, to: Role): boolean {
  return [from, to].every((role) => isController(role) && role !== 'single');
}

export function intentOf(
  { host, facts }: ObservedHost,
  { scope, selected }: Reach,
  { pools }: Cluster,
): Intent {
  if (!selected.has(host)) return 'leave';
  if (isRemoved(host, scope)) return 'remove';
  if (host.reset || !managesK0s(host)) return 'leave';
  const installs = scope === 'all' || scope === 'install';
  const role = installedRole(facts) ?? host.role;
  const rebuilt = stateOf(facts) === 'resetting' || (role !== host.role && !changesInPlace(role, host.role));
  if (rebuilt) return installs ? 'rebuild' : 'leave';
  const replaceable = scope === 'all' && host.role === 'worker' && pools[host.pool ?? '']?.allowReplace;
  if (hasJoined(facts)) return replaceable && movedFixtures({ host, facts }).length > 0 ? 'rebuild' : 'keep';
  return installs ? 'install' : 'leave';
}

/** Whether a run that selects the host removes it. */
export function isRemoved(host: Host, scope: Scope): boolean {
  return scope === 'remove' || (scope === 'all' && host.reset);
}

export function aspectsOf(
  host: Host,
  intent: Intent,
  { scope, selected }: Reach,
  cluster: Cluster,
): readonly Aspect[] {
  if (!managesK0s(host)) return intent === 'leave' && scope === 'all' && selected.has(host) ? ['files'] : [];
  if (isFresh({ intent })) return EVERYTHING;
  if (intent !== 'keep' || (scope === 'helm' && !cluster.k0s.config)) return [];
  return ASPECTS[scope];
}

/** False for a host that is only prepared, and whose kubelet is somebody else's. */
export function managesK0s({ node }: Host): boolean {
  return node?.manageKubelet ?? true;
}
