import { K0swayError } from '@k0sway/secrets';
import { refusal, refuse } from '../errors.js';
import { reviewed } from '../extend/review.js';
import type { Selection } from '../host/select.js';
import { needsConsent, type Plan } from '../plan/step.js';
import type { Session } from '../session.js';
import type { Planned } from './survey.js';

export interface ConsentOptions {
  /** Asked before any step of a plan runs. Its yes covers destructive steps too. */
  confirm?: (plan: Plan) => Promise<boolean>;
  /** Without `confirm`: allows steps that destroy what the file does not itself order destroyed. */
  allowDestructive?: boolean;
  /** Refuse unless the plan is still this one. */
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
    if (await confirm(plan)) return plan.fingerprint;
    throw refusal('declined', 'The plan was declined.', 'None of its steps was taken.');
  }
  const destructive = plan.steps.filter(needsConsent);
  if (allowDestructive || destructive.length === 0) return plan.fingerprint;
  const titles = destructive.map(({ title }) => `  ${title}`).join('\n');
  throw refusal(
    'needs-confirmation',
    `These steps destroy data:\n${titles}`,
    'See them with `k0sway plan`, and allow them with --yes.',
  );
}

export function stalePlan(): K0swayError {
  return refusal(
    'plan-stale',
    'The file or the hosts have moved since the plan was saved.',
    'Make a new plan.',
  );
}
