import { type Host, isController } from '@k0sway/config';
import { compareCluster } from '../compare/compare.js';
import type { ClusterDifference } from '../compare/difference.js';
import type { Declaration, Scope } from '../declare/declaration.js';
import { declare } from '../declare/declare.js';
import { selectHosts, type Selection } from '../host/select.js';
import type { Observation, ObservedHost, UnreachableHost } from '../observe/facts.js';
import { observe, requireReachable } from '../observe/observe.js';
import type { Sparing } from '../observe/probe-hosts.js';
import { hasJoined } from '../observe/state.js';
import type { PlanOptions as Rules } from '../plan/options.js';
import { planCluster } from '../plan/plan.js';
import type { Plan } from '../plan/step.js';
import type { Session } from '../session.js';

const SILENCES = ['unreachable', 'connection-lost', 'command-timeout'];

export interface SurveyOptions extends Selection {
  /** Go on without workers that do not answer, and without dead hosts that are to be removed. */
  skipUnreachable?: boolean;
}

/** The first half of the loop: observe and compare. */
interface Survey {
  observation: Observation;
  declaration: Declaration;
  differences: ClusterDifference[];
}

interface Outlook extends SurveyOptions {
  scope: Scope;
  inOrder: boolean;
  /** A recovery goes on without any host that does not answer. */
  recoverFrom?: string;
  details?: boolean;
  /** Workers that this run has waited for in vain, and does not ask again. */
  lost?: readonly UnreachableHost[];
  /** Nodes and members to remove that the file does not list. With these and no `hosts`, no host is selected. */
  strays?: readonly string[];
}

export type Planning = Omit<Outlook, 'inOrder'> & Rules;

export interface Planned extends Survey {
  plan: Plan;
}

export async function survey(session: Session, outlook: Outlook): Promise<Survey> {
  const { cluster, cache } = session;
  const onlyStrays = outlook.strays?.length && !outlook.hosts;
  const selected = new Set(onlyStrays ? [] : selectHosts(cluster, outlook));
  // Local binaries are hashed while the hosts answer.
  for (const { binary } of selected)
    if (binary.from === 'path') cache.digestOf(binary.path).catch(() => undefined);

  const observation = await observe(session, cluster.hosts, {
    details: outlook.details ?? outlook.recoverFrom !== undefined,
    lost: outlook.lost,
    sparing: outlook.scope === 'remove' ? undefined : unrelatedWorkers(selected),
  });
  const leaves = (host: Host): boolean => host.reset || (outlook.scope === 'remove' && selected.has(host));
  const dispensable = (host: Host, code: string): boolean => {
    if (outlook.recoverFrom)
      return host.name !== outlook.recoverFrom && (code === 'unreachable' || code === 'host-key-changed');
    if (!isController(host.role) && !selected.has(host)) return true;
    if (!outlook.skipUnreachable) return false;
    // One that merely hangs may still run its pods, and so is not removed unseen.
    return leaves(host) ? code === 'unreachable' : !isController(host.role) && SILENCES.includes(code);
  };
  requireReachable(observation.unreachable.filter(({ host, error }) => !dispensable(host, error.code)));

  const declaration = await declare(session, observation, { ...outlook, selected });
  return { observation, declaration, differences: compareCluster(declaration) };
}

/** Work on some workers does not wait long for the others. A controller, an arrival or a departure concerns them all. */
function unrelatedWorkers(selected: ReadonlySet<Host>): Sparing {
  const concernsAll = ({ host, facts }: ObservedHost): boolean =>
    selected.has(host) && (isController(host.role) || host.reset || !hasJoined(facts));
  return {
    afterMs: 3000,
    spares: (host, answered) =>
      !isController(host.role) && !selected.has(host) && !answered.some(concernsAll),
  };
}

/** The plan is redacted, since it is shown, stored and handed to extensions. */
export async function surveyAndPlan(session: Session, planning: Planning): Promise<Planned> {
  const { redactor, cluster } = session;
  const { restoring } = planning;
  // A backup's k0s.yaml serves only to found the cluster: its live configuration may have moved on from that.
  const k0s = { ...cluster.k0s, config: cluster.k0s.config ?? restoring?.config };
  // A backup has its charts installed, and k0s would uninstall one that was held back.
  const surveyed = await survey(
    { ...session, cluster: { ...cluster, k0s } },
    { ...planning, inOrder: !restoring },
  );
  const plan = planCluster(surveyed.declaration, surveyed.differences, planning);
  const redacted = (steps: Plan['steps']): Plan['steps'] =>
    steps.map((step) => ({ ...step, differences: redactor.value(step.differences) }));
  return {
    ...surveyed,
    plan: {
      ...plan,
      steps: redacted(plan.steps),
      deferred: redacted(plan.deferred),
      notices: redactor.value(plan.notices),
    },
  };
}
