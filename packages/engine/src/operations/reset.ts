import type { Cluster } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import { departedMember } from '../declare/members.js';
import { refusal } from '../errors.js';
import { reviewed } from '../extend/review.js';
import { goesBy, requireSelectors, type Selection } from '../host/select.js';
import type { ConsentOptions } from '../loop/consent.js';
import { converge } from '../loop/converge.js';
import type { RunReport } from '../loop/outcome.js';
import { type Planned, type Planning, surveyAndPlan, type SurveyOptions } from '../loop/survey.js';
import type { Plan } from '../plan/step.js';
import { type EngineOptions, withSession } from '../session.js';

/** `hosts` may also name a node or an etcd member that the file no longer lists. */
export interface ResetOptions extends EngineOptions, SurveyOptions, Pick<ConsentOptions, 'confirm'> {}

export type ResetResult = RunReport;

/** Destructive. Removes k0s from every host, or takes the selected ones out of a cluster that lives on. */
export function reset(cluster: Cluster, options: ResetOptions = {}): Promise<ResetResult> {
  return withSession(cluster, options, async (session) => {
    const { report } = await converge(session, {
      ...options,
      ...removal(cluster, options),
      check: checkStrays,
    });
    return report;
  });
}

/** Read-only. The steps that `reset` would take now. */
export function planReset(cluster: Cluster, options: ResetOptions = {}): Promise<Plan> {
  return withSession(cluster, options, async (session) => {
    const planning = { ...options, ...removal(cluster, options) };
    const planned = await surveyAndPlan(session, planning);
    checkStrays(planned);
    return reviewed(session, planned, planning);
  });
}

function removal(cluster: Cluster, selection: Selection): Planning {
  requireSelectors(selection);
  const { hosts = [] } = selection;
  const listed = (name: string): boolean => cluster.hosts.some((host) => goesBy(host, name));
  return {
    scope: 'remove',
    ignoreWindow: true,
    hosts: hosts.some(listed) ? hosts.filter(listed) : undefined,
    strays: hosts.filter((name) => !listed(name)),
  };
}

function checkStrays({ declaration: { departed, live, targets, memory } }: Planned): void {
  for (const stray of departed.filter(({ host }) => !host)) {
    const { name, nodeName } = stray;
    const alive = targets.find(
      (target) =>
        target.nodeName === nodeName ||
        target.facts.machine.hostname === name ||
        target.privateAddresses.includes(name),
    );
    if (alive)
      throw refusal(
        'host-listed',
        `${name} is in the file as ${alive.host.name}.`,
        'Name it so, and it is drained and reset too.',
      );
    const known =
      departedMember(stray, live?.members, targets) ??
      live?.nodes.find(({ metadata }) => metadata.name === nodeName);
    if (!known && !memory.hosts.some((stored) => stored.name === name)) {
      throw new K0swayError('unknown-host', `Neither the file nor the cluster has a host ${name}.`, {
        kind: 'usage',
      });
    }
  }
}
