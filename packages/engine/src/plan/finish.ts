import { fingerprint } from '@k0sway/drift';
import type { Declaration } from '../declare/declaration.js';
import { deferOutsideWindows } from './deferral.js';
import type { Draft } from './draft.js';
import type { Plan, Step } from './step.js';

/** Makes a plain value of the draft, with the steps that must wait for a maintenance window set aside. */
export function finish(draft: Draft): Plan {
  const { declaration, options, capacity, continues } = draft;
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
  const { targets, skipped, remembered } = declaration;
  const seenBefore = new Set(remembered.map(({ name }) => name));
  const wiped = targets.filter(
    ({ host, state, intent }) => state === 'bare' && intent === 'install' && seenBefore.has(host.name),
  );
  const left = differences.filter(({ unrepairable }) => unrepairable);
  return [
    ...wiped.map(({ host }) => `${host.name} had k0s when it was last seen, and now has none.`),
    ...skipped.map(({ error }) => `Going on without a host that does not answer. ${error.message}`),
    ...left.map(({ subject, key, unrepairable }) => `${subject} ${key}: ${unrepairable}`),
  ];
}

/** Covers what the steps will read as they run. Secrets count too, so it is never shown in part. */
function fingerprintOf(steps: readonly Step[], { cluster, config, stacks, targets }: Declaration): string {
  const { drain, gates, evictTaint } = cluster.options;
  const hosts = targets.map(({ host, facts, install, binary, files }) => [
    host.hooks,
    host.rootHooks,
    facts.record?.id,
    facts.configSha256,
    install,
    binary.sha256,
    files,
  ]);
  return fingerprint([steps, config, [drain, gates, evictTaint], cluster.objects, stacks, hosts]);
}
