import { konnectivityNotices } from './balancing.js';
import { deferOutsideWindows } from './deferral.js';
import type { Draft } from './draft.js';
import { fingerprintOf } from './fingerprint.js';
import { resolverNotices } from './resolver.js';
import type { Plan, Step } from './step.js';

/** Makes a plain value of the draft, with the steps that must wait for a maintenance window set aside. */
export function finish(draft: Draft): Plan {
  const { declaration, options, capacity, continues, announced, endsCluster } = draft;
  const { cluster, scope, targets, now } = declaration;
  const { steps: due, deferred } = options.ignoreWindow
    ? { steps: draft.steps, deferred: [] }
    : deferOutsideWindows(cluster, draft.steps, now);
  const awaited = new Set(due.flatMap(({ after }) => after));
  const steps = due.filter(({ id, action }) => action.kind !== 'checkpoint' || awaited.has(id));
  return {
    format: 1,
    cluster: cluster.name,
    scope,
    hosts: targets.map(({ host, state, privateAddresses }) => ({
      name: host.name,
      role: host.role,
      state,
      privateAddresses,
    })),
    steps,
    deferred,
    capacity,
    notices: [...deferralNotices(deferred), ...draft.notices, ...standingNotices(draft)],
    continues,
    announced,
    endsCluster,
    fingerprint: fingerprintOf(steps, declaration),
  };
}

function deferralNotices(deferred: readonly Step[]): string[] {
  const hosts = [...new Set(deferred.flatMap(({ host }) => host ?? []))].join(', ');
  if (!hosts) return [];
  return [`Outside the maintenance window, steps on ${hosts} are deferred. --ignore-window takes them now.`];
}

/** What the operator should know, whatever the steps are. */
function standingNotices({ declaration, differences }: Draft): string[] {
  const { targets, skipped, memory, scope } = declaration;
  const hooked = targets.filter(
    ({ host, intent }) => scope === 'all' && intent !== 'leave' && (host.hooks.connect ?? host.hooks.apply),
  );
  const seenBefore = new Set(memory.hosts.map(({ name }) => name));
  const wiped = targets.filter(
    ({ host, state, intent }) => state === 'bare' && intent === 'install' && seenBefore.has(host.name),
  );
  const left = differences.filter(({ unrepairable }) => unrepairable);
  return [
    ...wiped.map(({ host }) => `${host.name} had k0s when it was last seen, and now has none.`),
    ...(hooked.length > 0
      ? [
          `An apply also runs the connect and apply hooks of ${hooked.map(({ host }) => host.name).join(', ')}.`,
        ]
      : []),
    ...(scope === 'all' ? konnectivityNotices(declaration) : []),
    ...resolverNotices(declaration),
    ...skipped.map(({ error }) => `Going on without a host that does not answer. ${error.message}`),
    ...left.map(({ subject, key, unrepairable }) => `${subject} ${key}: ${unrepairable}`),
  ];
}
