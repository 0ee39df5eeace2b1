import type { Objection, Plan } from '@k0sway/plugin-kit';

const FRIDAY = 5;
const PRODUCTION = /(^|[^a-z])prod(uction)?($|[^a-z])/i;

/** Production is a cluster with that word, or `prod`, in its name. The day is this machine's. */
export function isFrozen(cluster: string, now: Date): boolean {
  return PRODUCTION.test(cluster) && now.getDay() === FRIDAY;
}

/** Steps that do no harm may go ahead, so a stopped host can still be started. */
export function objectionsTo(plan: Plan, now: Date): Objection[] {
  if (!isFrozen(plan.cluster, now)) return [];
  return plan.steps
    .filter(({ harm }) => harm !== 'none')
    .map(({ host, title }) => ({
      host,
      message: `"${title}" would disturb production on a Friday.`,
      cure: 'Run it on another day.',
    }));
}
