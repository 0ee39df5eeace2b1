import { K0swayError } from '@k0sway/secrets';
import { refusal, refuse } from '../errors.js';
import { reviewed } from '../extend/review.js';
import type { Selection } from '../host/select.js';
import { untilAborted } from '../listeners.js';
import { needsConsent, type Plan, type Step } from '../plan/step.js';
import type { Session } from '../session.js';
import { unapproved } from './approval.js';
import type { Planned } from './survey.js';

export interface ConsentOptions {
  /** Asked before any step of a plan runs. Its yes covers destructive steps too. */
  confirm?: (plan: Plan) => Promise<boolean>;
  /** Without `confirm`: allows steps that destroy what the file does not itself order destroyed. */
  allowDestructive?: boolean;
  /** Refuse unless the plan is still this one. A later round that it did not announce is put to `confirm`, or stops. */
  savedPlan?: Pick<Plan, 'fingerprint'>;
}

/** Puts the plan to the extensions, and then to the operator. Resolves to the fingerprint of what was agreed to. */
export async function agree(
  session: Session,
  planned: Planned,
  options: ConsentOptions & Selection,
): Promise<string> {
  const { confirm, allowDestructive } = options;
  const plan = await reviewed(session, planned, options);
  refuse(plan.objections ?? []);
  session.emit({ type: 'planned', plan });
  if (plan.steps.length === 0) return plan.fingerprint;
  if (confirm) {
    if (await untilAborted(session.signal, () => confirm(plan))) return plan.fingerprint;
    throw refusal('declined', 'The plan was declined.', 'None of its steps was taken.');
  }
  const destructive = plan.steps.filter(needsConsent);
  if (allowDestructive || destructive.length === 0) return plan.fingerprint;
  throw refusal(
    'needs-confirmation',
    `These steps destroy data of the cluster ${plan.cluster}:\n${listSteps(destructive)}`,
    'See them with `k0sway plan`, and allow them with --yes.',
  );
}

/** Stops a saved plan whose run has come to more than it showed. */
export function requireApproved(approved: Plan, later: Plan): void {
  const steps = unapproved(approved, later);
  if (steps.length === 0) return;
  throw refusal(
    'plan-exceeded',
    `The cluster ${later.cluster} now needs steps that the saved plan did not show, and they were not taken:\n${listSteps(steps)}`,
    'Make a new plan, and apply that.',
  );
}

function listSteps(steps: readonly Step[]): string {
  const lines = steps.flatMap(({ host, title, loses = [] }) => [
    `  ${host ? `${host}: ` : ''}${title}`,
    ...loses.map((lost) => `    deletes ${lost}`),
  ]);
  return lines.join('\n');
}

export function stalePlan(): K0swayError {
  return refusal(
    'plan-stale',
    'The file or the hosts have moved since the plan was saved.',
    'Make a new plan.',
  );
}
