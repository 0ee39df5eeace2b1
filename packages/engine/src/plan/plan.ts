import { isController } from '@k0sway/config';
import type { ClusterDifference } from '../compare/difference.js';
import type { Declaration } from '../declare/declaration.js';
import { isGoing, servingControllers } from '../declare/roster.js';
import { refuse } from '../errors.js';
import { isUnderWay, outOfDate, planAutopilot, planAutopilotUnderWay } from './autopilot.js';
import { Draft } from './draft.js';
import { finish } from './finish.js';
import { planLivingCluster } from './living-cluster.js';
import type { PlanOptions } from './options.js';
import { identityProblems } from './problems/identity.js';
import { problemsOf } from './problems/problems.js';
import { planRecovery } from './recovery.js';
import { planRevival } from './revival.js';
import { planRoll } from './roll.js';
import { planSettling, planUnfinished } from './settling.js';
import type { Plan } from './step.js';
import { planTeardown } from './teardown.js';
import { directoryProblems } from './problems/directories.js';

/** Turns differences into steps, or refuses. Pure. */
export function planCluster(
  declaration: Declaration,
  differences: readonly ClusterDifference[],
  options: PlanOptions = {},
): Plan {
  const draft = new Draft(declaration, differences, options);
  draft.capacity.hosts = declaration.cluster.options.concurrency.limit;
  refuse(identityProblems(draft));
  planSituation(draft);
  return finish(draft);
}

/** The first situation that holds gives the plan. What follows from it is planned in the next round. */
function planSituation(draft: Draft): void {
  const { declaration, options } = draft;
  const { cluster, targets, skipped, departed, live, founder } = declaration;
  const everyHostGoes = targets.every(isGoing) && skipped.length === departed.length;

  if (options.recoverFrom) {
    if (!planUnfinished(draft)) planRecovery(draft, options.recoverFrom);
    return;
  }
  if (isUnderWay(live?.autopilot) && !everyHostGoes) return planAutopilotUnderWay(draft);
  if (everyHostGoes && targets.every(({ intent }) => intent === 'remove')) {
    refuse(directoryProblems(declaration));
    return planTeardown(draft);
  }
  if (planSettling(draft)) return;

  refuse(problemsOf(draft));
  const hasControllers = cluster.hosts.some(({ role }) => isController(role));
  if ((everyHostGoes && hasControllers) || founder?.intent === 'rebuild') return planTeardown(draft);
  if (!live && servingControllers(declaration).length > 0) return planRevival(draft);
  if (options.roll) return planRoll(draft, options.roll);
  if (options.strategy === 'autopilot' && outOfDate(declaration).length > 0) return planAutopilot(draft);
  planLivingCluster(draft);
}
