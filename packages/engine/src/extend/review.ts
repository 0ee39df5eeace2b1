import { selectHosts, type Selection } from '../host/select.js';
import type { Observation } from '../observe/facts.js';
import type { Plan } from '../plan/step.js';
import type { Session } from '../session.js';
import { Consultation } from './consult.js';

/** The plan with whatever the extensions have against it. Hosts that are being removed or rescued need pass no check. */
export async function reviewed(
  session: Session,
  { plan, observation }: { plan: Plan; observation: Observation },
  selection: Selection,
): Promise<Plan> {
  if (plan.steps.length === 0 || session.extensions.length === 0) return plan;
  const consultation = new Consultation(session, observation.hosts, selectHosts(session.cluster, selection));
  const checksHosts = plan.scope !== 'remove' && plan.scope !== 'maintain';
  const objections = await Promise.all([
    checksHosts ? consultation.preflight() : [],
    consultation.review(plan),
  ]);
  return objections.flat().length > 0 ? { ...plan, objections: objections.flat() } : plan;
}
