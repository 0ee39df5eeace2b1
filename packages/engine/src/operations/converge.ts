import { K0swayError } from '@k0sway/secrets';
import { combine, isNotEmpty, refusal, refuse } from '../errors.js';
import { reviewed } from '../extend/review.js';
import { rememberHosts } from '../declare/remembered.js';
import { needsConsent, type Plan } from '../plan/step.js';
import { isController } from '@k0sway/config';
import { noteInHistory } from './history.js';
import { Run, type RunInputs } from '../run/context.js';
import { ClusterLock } from '../run/lock.js';
import { runPlan } from '../run/run.js';
import type { StepResult } from '../run/scheduler.js';
import type { Session } from '../session.js';
import { reportOf, type RunReport } from './outcome.js';
import { type Planning, surveyAndPlan } from './plan.js';

export interface ConsentOptions {
  /** Asked before any step of a plan runs. Its yes covers destructive steps too. */
  confirm?: (plan: Plan) => Promise<boolean>;
  /** Without `confirm`: allows steps that destroy what the file does not itself order destroyed. */
  allowDestructive?: boolean;
  /** Refuse unless the plan is still this one. */
  savedPlan?: Pick<Plan, 'fingerprint'>;
}

export interface Convergence extends Planning, ConsentOptions, RunInputs {
  /** Runs once, when the first plan has been agreed to. It may change the hosts. */
  onAgreed?: () => Promise<boolean>;
  /** Has the last word on the first survey. */
  check?: (planned: Planned) => void;
}

export type Planned = Awaited<ReturnType<typeof surveyAndPlan>>;

/** The whole loop: observe, compare, plan and run, again and again until there is nothing left to do. */
export async function converge(
  session: Session,
  options: Convergence,
): Promise<{ report: RunReport; last: Planned }> {
  const results: StepResult[] = [];
  const justStarted = new Set<string>();
  const replan = (): Promise<Planned> =>
    surveyAndPlan(session, {
      ...options,
      justStarted,
      restoring: results.length === 0 ? options.restoring : undefined,
      rollClosed: results.some(({ step, status }) => step.action.kind === 'close-roll' && status === 'done'),
    });
  let planned = await replan();
  const report = (): RunReport => reportOf(results, planned.declaration, planned.plan);

  options.check?.(planned);
  if (options.savedPlan && options.savedPlan.fingerprint !== planned.plan.fingerprint) throw stalePlan();
  let agreed = await agree(session, planned, options);
  if (await options.onAgreed?.()) planned = await replan();

  let lock: ClusterLock | undefined;
  try {
    if (planned.plan.steps.length > 0) {
      lock = await ClusterLock.take(session, planned.observation.hosts, options.recoverFrom ? 1 : undefined);
      // Another run may have ended between our look and our lock, and a person may have taken long to answer.
      if (options.confirm ?? !lock.followsDirectly(planned.observation.hosts)) planned = await replan();
      options.check?.(planned);
      if (options.savedPlan && planned.plan.fingerprint !== agreed) throw stalePlan();
    }
    const tried = new Set<string>();
    while (lock && planned.plan.steps.length > 0) {
      const { plan, declaration } = planned;
      // Values are left out, as one that keeps changing would never repeat.
      const gist = JSON.stringify(
        plan.steps.map(({ id, differences }) => [id, differences.map(({ subject, key }) => [subject, key])]),
      );
      if (tried.has(gist)) throw notConverged(plan, report());
      tried.add(gist);
      if (plan.fingerprint !== agreed) agreed = await agree(session, planned, options);

      const round = await runPlan(new Run(session, declaration, options), plan, lock);
      results.push(...round);
      requireSuccess(round, session.signal, report());
      for (const { step } of round)
        if (step.host && ['start', 'change'].includes(step.action.kind)) justStarted.add(step.host);
      const took = (kind: string): boolean => round.some(({ step }) => step.action.kind === kind);
      if (took('recover') || (options.detach && took('start-autopilot'))) break;
      planned = await replan();
    }
  } catch (error) {
    throw withProgress(error, report());
  } finally {
    const controllers = planned.observation.hosts
      .map(({ host }) => host)
      .filter(({ role }) => isController(role));
    await Promise.all([results.length > 0 && noteInHistory(session, report(), controllers), lock?.release()]);
  }
  await rememberHosts(session.store, planned.declaration);
  return { report: report(), last: planned };
}

/** Resolves to the fingerprint of what was agreed to. */
async function agree(session: Session, planned: Planned, options: Convergence): Promise<string> {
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

function requireSuccess(round: readonly StepResult[], signal: AbortSignal, report: RunReport): void {
  const errors = round.flatMap(({ error }) => error ?? []);
  if (isNotEmpty(errors)) throw combine(errors);
  if (!signal.aborted) return;
  const left = report.steps.filter(({ status }) => status !== 'done').length;
  throw new K0swayError(
    'interrupted',
    `Stopped at a safe point: ${report.steps.length - left} steps are done, and ${left} are left.`,
    {
      kind: 'interrupted',
      hint: 'Run the command again to carry on.',
    },
  );
}

/** A refusal promises that nothing was changed, so one that comes later is a failure. */
function withProgress(error: unknown, report: RunReport): unknown {
  if (!(error instanceof K0swayError) || report.steps.length === 0) return error;
  const { code, message, hint, host, details } = error;
  const kind = report.changed && error.kind !== 'interrupted' ? 'failed' : error.kind;
  return new K0swayError(code, message, { kind, hint, host, details: { ...details, ...report } });
}

function stalePlan(): K0swayError {
  return refusal(
    'plan-stale',
    'The file or the hosts have moved since the plan was saved.',
    'Make a new plan.',
  );
}

function notConverged({ steps }: Plan, report: RunReport): K0swayError {
  const differences = steps.flatMap((step) => step.differences).slice(0, 10);
  const lines = differences.map(
    ({ host, subject, key }) => `  ${[host, subject, key].filter(Boolean).join(' ')}`,
  );
  return new K0swayError('not-converged', `The steps ran, but these still differ:\n${lines.join('\n')}`, {
    hint: 'Something else keeps changing them. `k0sway drift` shows how.',
    details: { ...report },
  });
}
