import type { Cluster } from '@k0sway/config';
import type { Scope } from '../declare/declaration.js';
import { reviewed } from '../extend/review.js';
import { surveyAndPlan, type SurveyOptions } from '../loop/survey.js';
import type { PlanOptions as Rules } from '../plan/options.js';
import type { Plan } from '../plan/step.js';
import { type EngineOptions, withSession } from '../session.js';

export interface PlanOptions
  extends
    EngineOptions,
    SurveyOptions,
    Pick<
      Rules,
      'confirmRoleChange' | 'renamedFrom' | 'allowDowngrade' | 'ignoreWindow' | 'strategy' | 'detach'
    > {
  /** One part of the file. Defaults to all of it. */
  scope?: Extract<Scope, 'all' | 'install' | 'upgrade' | 'manifests' | 'helm'>;
}

/** Read-only. The steps that `apply` would take now. */
export function plan(cluster: Cluster, options: PlanOptions = {}): Promise<Plan> {
  return withSession(cluster, options, async (session) =>
    reviewed(session, await surveyAndPlan(session, { ...options, scope: options.scope ?? 'all' }), options),
  );
}
