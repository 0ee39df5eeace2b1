import { type Cluster, type Host, isController, type Role } from '@k0sway/config';
import type { HostFacts, ObservedHost } from '../observe/facts.js';
import { hasJoined, stateOf } from '../observe/state.js';
import type { Aspect, Intent, Scope } from './declaration.js';

import { movedFixtures } from './fixtures.js';
import { managesK0s } from './node-paths.js';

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

export function installedRole({ unit, record, datastore }: HostFacts): Role | undefined {
  return record?.role ?? unit?.role ?? (datastore && 'controller');
}

/** A controller can take on or give up pods and keep its datastore. */
export function changesInPlace(from: Role, to: Role): boolean {
  return [from, to].every((role) => isController(role) && role !== 'single');
}

export function intentOf(
  { host, facts }: ObservedHost,
  { scope, selected }: Reach,
  { pools }: Cluster,
): Intent {
  if (!selected.has(host)) return 'leave';
  if (scope === 'remove' || (host.reset && scope === 'all')) return 'remove';
  if (host.reset || !managesK0s(host)) return 'leave';
  const installs = scope === 'all' || scope === 'install';
  const role = installedRole(facts) ?? host.role;
  const rebuilt = stateOf(facts) === 'resetting' || (role !== host.role && !changesInPlace(role, host.role));
  if (rebuilt) return installs ? 'rebuild' : 'leave';
  const replaceable = scope === 'all' && host.role === 'worker' && pools[host.pool ?? '']?.allowReplace;
  if (hasJoined(facts)) return replaceable && movedFixtures({ host, facts }).length > 0 ? 'rebuild' : 'keep';
  return installs ? 'install' : 'leave';
}

export function aspectsOf(
  host: Host,
  intent: Intent,
  { scope, selected }: Reach,
  cluster: Cluster,
): Set<Aspect> {
  if (!managesK0s(host))
    return new Set(intent === 'leave' && scope === 'all' && selected.has(host) ? ['files'] : []);
  if (intent === 'install' || intent === 'rebuild') return new Set(EVERYTHING);
  return new Set(intent === 'keep' && (scope !== 'helm' || cluster.k0s.config) ? ASPECTS[scope] : []);
}
