import { fingerprint } from '@k0sway/drift';
import type { ClusterDifference } from '../compare/difference.js';
import { isController, runsPods } from '@k0sway/config';
import { isUnderWay, outOfDate, planAutopilot, planFollowing } from './autopilot.js';
import { deferOutsideWindows } from './deferral.js';
import { nodeProblems, planMarks } from './node.js';
import { planRecovery } from './recovery.js';
import { planRoll } from './roll.js';
import { futureControllers, isStaying, servingControllers } from '../compare/membership.js';
import type { Declaration } from '../declare/declaration.js';
import { refuse } from '../errors.js';
import { planAddOns } from './add-ons.js';
import { Draft, type PlanOptions } from './draft.js';
import { planInstalls } from './installs.js';
import { preflightProblems } from './preflight.js';
import {
  fixedFieldProblems,
  identityProblems,
  roleProblems,
  shapeProblems,
  stackProblems,
} from './refusals.js';
import { planRemovals, planStaleMembers, planTeardown } from './removals.js';
import { planRevival, planSettling, planUnfinished } from './revival.js';
import type { Plan } from './step.js';
import { Upkeep } from './upkeep.js';
import { versionProblems } from './versions.js';

/** Turns differences into steps, or refuses. Pure. */
export function planCluster(
  declaration: Declaration,
  differences: readonly ClusterDifference[],
  options: PlanOptions = {},
): Plan {
  const draft = new Draft(declaration, differences, options);
  const { targets, live, cluster } = declaration;
  draft.capacity.hosts = cluster.options.concurrency.limit;

  const everyHostGoes =
    targets.every((target) => target.intent !== 'leave' && !isStaying(target)) &&
    declaration.skipped.length === declaration.departed.length;
  refuse(identityProblems(draft));
  if (options.recoverFrom) {
    if (!planUnfinished(draft)) planRecovery(draft, options.recoverFrom);
  } else if (isUnderWay(live?.autopilot) && !everyHostGoes) {
    planFollowing(draft);
    draft.continues = true;
    draft.notices.push('Autopilot is upgrading the cluster. The rest is planned once it has ended.');
  } else if (everyHostGoes && targets.every(({ intent }) => intent === 'remove')) {
    planTeardown(draft);
  } else if (!planSettling(draft)) {
    refuse(problemsOf(draft));
    const hasControllers = cluster.hosts.some(({ role }) => isController(role));
    if ((everyHostGoes && hasControllers) || declaration.founder?.intent === 'rebuild') planTeardown(draft);
    else if (!live && servingControllers(declaration).length > 0) planRevival(draft);
    else if (options.roll) planRoll(draft, options.roll);
    else if (options.strategy === 'autopilot' && outOfDate(declaration).length > 0) planAutopilot(draft);
    else planLivingCluster(draft);
  }
  return finish(draft);
}

export function problemsOf(draft: Draft): ReturnType<typeof preflightProblems> {
  const { declaration, options } = draft;
  return [
    ...identityProblems(draft),
    ...roleProblems(draft),
    ...versionProblems(declaration, options),
    ...fixedFieldProblems(draft),
    ...shapeProblems(declaration),
    ...stackProblems(declaration),
    ...nodeProblems(declaration),
    ...preflightProblems(declaration),
  ];
}

/** Controllers before workers, arrivals before departures. Nothing waits for more than it needs. */
function planLivingCluster(draft: Draft): void {
  const upkeep = new Upkeep(draft);
  const cleared = planStaleMembers(draft);
  const controllers = upkeep.planControllers([cleared]);
  const installs = planInstalls(draft, [controllers]);
  const workers = upkeep.planWorkers([installs.api], [controllers, installs.controllers]);
  planMarks(draft, [controllers, installs.api]);
  // The next workers are rebuilt only once the last are back.
  const { targets } = draft.declaration;
  const back =
    futureControllers(draft.declaration).length > 0 && targets.some(({ intent }) => intent === 'rebuild')
      ? targets
          .filter(({ intent, host }) => intent === 'install' && runsPods(host.role))
          .map(({ host }) => draft.add(host.name, { kind: 'await-node' }, 'Wait until it is Ready'))
      : [];
  const nodes = draft.checkpoint('hosts-done', 'Every host is as declared', [
    controllers,
    installs.api,
    ...installs.starts,
    ...workers,
    ...back,
  ]);
  const firstAddOn = draft.steps.length;
  planAddOns(draft, [controllers, installs.controllers], [nodes]);
  const addOns = draft.steps.slice(firstAddOn);
  upkeep.planTidying(addOns.map(({ id }) => id));

  // A controller leaves only once those that stay hold everything that it does.
  const stacks = addOns.filter(({ action }) => action.kind === 'write-stack').map(({ id }) => id);
  planRemovals(draft, [nodes, ...stacks]);

  const leftovers = draft.differencesOf(undefined, 'token');
  if (
    leftovers.length > 0 ||
    (installs.starts.length > 0 && futureControllers(draft.declaration).length > 0)
  ) {
    draft.add(undefined, { kind: 'revoke-tokens' }, 'Revoke the join tokens', {
      after: installs.starts,
      always: true,
      differences: leftovers,
    });
  }
}

function finish({
  declaration,
  differences,
  steps: drafted,
  notices,
  capacity,
  continues,
  options,
}: Draft): Plan {
  const { cluster, scope, targets, skipped, remembered, now } = declaration;
  const { steps, deferred } = options.ignoreWindow
    ? { steps: drafted, deferred: [] }
    : deferOutsideWindows(cluster, drafted, now);
  const waiting = [...new Set(deferred.flatMap(({ host }) => host ?? []))];
  const awaited = new Set(steps.flatMap(({ after }) => after));
  const wiped = targets.filter(
    ({ host, state, intent }) =>
      state === 'bare' && intent === 'install' && remembered.some(({ name }) => name === host.name),
  );
  const needed = steps.filter(({ id, action }) => action.kind !== 'checkpoint' || awaited.has(id));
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
    steps: needed,
    deferred,
    capacity,
    notices: [
      ...(waiting.length > 0
        ? [
            `Outside the maintenance window, steps on ${waiting.join(', ')} are deferred. --ignore-window takes them now.`,
          ]
        : []),
      ...notices,
      ...wiped.map(({ host }) => `${host.name} had k0s when it was last seen, and now has none.`),
      ...skipped.map(({ error }) => `Going on without a host that does not answer. ${error.message}`),
      ...differences.flatMap(({ subject, key, unrepairable }) =>
        unrepairable ? [`${subject} ${key}: ${unrepairable}`] : [],
      ),
    ],
    continues,
    // Secrets count too, so this is never shown in part.
    fingerprint: fingerprint([
      needed,
      declaration.config,
      [cluster.options.drain, cluster.options.gates, cluster.options.evictTaint],
      cluster.objects,
      declaration.stacks,
      targets.map(({ host, facts, install, binary, files }) => [
        host.hooks,
        facts.record?.id,
        facts.configSha256,
        install,
        binary.sha256,
        files,
      ]),
    ]),
  };
}
