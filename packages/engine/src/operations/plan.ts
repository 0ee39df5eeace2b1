import type { Cluster } from '@k0sway/config';
import type { Scope } from '../declare/declaration.js';
import { reviewed } from '../extend/review.js';
import type { PlanOptions as Rules } from '../plan/options.js';
import { planCluster } from '../plan/plan.js';
import type { Plan } from '../plan/step.js';
import { type EngineOptions, type Session, withSession } from '../session.js';
import { type Outlook, type Survey, survey, type SurveyOptions } from './survey.js';

export interface PlanOptions
  extends
    EngineOptions,
    SurveyOptions,
    Pick<Rules, 'confirmRoleChange' | 'allowDowngrade' | 'ignoreWindow' | 'strategy' | 'detach'> {
  /** One part of the file. Defaults to all of it. */
  scope?: Extract<Scope, 'all' | 'install' | 'upgrade' | 'manifests' | 'helm'>;
}

/** Read-only. The steps that `apply` would take now. */
export function plan(cluster: Cluster, options: PlanOptions = {}): Promise<Plan> {
  return withSession(cluster, options, async (session) =>
    reviewed(session, await surveyAndPlan(session, { ...options, scope: options.scope ?? 'all' }), options),
  );
}

export type Planning = Omit<Outlook, 'inOrder'> & Rules;

export async function surveyAndPlan(session: Session, planning: Planning): Promise<Survey & { plan: Plan }> {
  const surveyed = await survey(session, { ...planning, inOrder: true });
  const planned = planCluster(surveyed.declaration, surveyed.differences, planning);
  const redacted = (steps: Plan['steps']): Plan['steps'] =>
    steps.map((step) => ({ ...step, differences: session.redactor.value(step.differences) }));
  const notices = session.redactor.value(planned.notices);
  return {
    ...surveyed,
    plan: { ...planned, steps: redacted(planned.steps), deferred: redacted(planned.deferred), notices },
  };
}
