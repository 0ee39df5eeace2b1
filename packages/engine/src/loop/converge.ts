import { isController } from '@k0sway/config';
import { isK0swayError, K0swayError } from '@k0sway/secrets';
import { forgetHosts, rememberHosts } from '../declare/remembered.js';
import { combine, isNotEmpty } from '../errors.js';
import type { Plan } from '../plan/step.js';
import { Run, type RunInputs } from '../run/context.js';
import { ClusterLock } from '../run/lock.js';
import { runPlan } from '../run/run.js';
import type { StepResult } from '../run/scheduler.js';
import type { Session } from '../session.js';
import { agree, type ConsentOptions, requireApproved, stalePlan } from './consent.js';
import { noteInHistory } from './history.js';
import { reportOf, type RunReport } from './outcome.js';
import { type Planned, type Planning, surveyAndPlan } from './survey.js';

export interface Convergence extends Planning, ConsentOptions, RunInputs {
  /** Runs once, under the lock, when nothing is left to refuse the first plan. It may change the hosts. */
  beforeSteps?: () => Promise<void>;
  /** Has the last word on the first survey. */
  check?: (planned: Planned) => void;
}

/** The whole loop: observe, compare, plan and run, again and again until there is nothing left to do. */
export async function converge(
  session: Session,
  options: Convergence,
): Promise<{ report: RunReport; last: Planned }> {
  const results: StepResult[] = [];
  const justStarted = new Set<string>();
  const replan = (last?: Planned): Promise<Planned> =>
    surveyAndPlan(session, {
      ...options,
      lost: last?.observation.unreachable.filter(({ host }) => !isController(host.role)),
      justStarted,
      restoring: results.length === 0 ? options.restoring : undefined,
      rollClosed: results.some(({ step, status }) => step.action.kind === 'close-roll' && status === 'done'),
    });
  let planned = await replan();
  const report = (): RunReport => reportOf(results, planned.declaration, planned.plan);

  options.check?.(planned);
  if (options.savedPlan && options.savedPlan.fingerprint !== planned.plan.fingerprint) throw stalePlan();
  let agreed = await agree(session, planned, options);
  const approved = options.savedPlan && !options.confirm ? planned.plan : undefined;
  const agreeAgain = async (): Promise<void> => {
    if (planned.plan.fingerprint === agreed) return;
    if (approved) requireApproved(approved, planned.plan);
    agreed = await agree(session, planned, options);
  };
  let lock: ClusterLock | undefined;
  let ranHooks = false;
  try {
    if (planned.plan.steps.length > 0 || options.beforeSteps) {
      session.signal.throwIfAborted();
      lock = await ClusterLock.take(session, planned.observation.hosts, options.recoverFrom ? 1 : undefined);
      // Another run may have ended between our look and our lock, and a person may have taken long to answer.
      if (options.confirm ?? !lock.followsDirectly(planned.observation.hosts))
        planned = await replan(planned);
      options.check?.(planned);
      if (options.savedPlan && planned.plan.fingerprint !== agreed) throw stalePlan();
    }
    if (options.beforeSteps) {
      await agreeAgain();
      ranHooks = true;
      await options.beforeSteps();
      planned = await replan(planned);
      options.check?.(planned);
    }
    const tried = new Set<string>();
    while (lock && planned.plan.steps.length > 0) {
      const { plan, declaration } = planned;
      const gist = gistOf(plan);
      if (tried.has(gist)) throw notConverged(plan, report());
      tried.add(gist);
      await agreeAgain();
      if (declaration.founder) await forgetHosts(session.store);

      const round = await runPlan(new Run(session, declaration, options), plan, lock);
      results.push(...round);
      requireSuccess(round, session.signal, report());
      for (const { step } of round)
        if (step.host && ['start', 'change'].includes(step.action.kind)) justStarted.add(step.host);
      if (isLastRound(round, options)) break;
      planned = await replan(planned);
    }
  } catch (error) {
    throw withProgress(ranHooks ? afterHooks(error) : error, report());
  } finally {
    await Promise.all([
      results.length > 0 && noteInHistory(session, report(), planned.observation),
      lock?.release(),
    ]);
  }
  await rememberHosts(session.store, planned.declaration);
  return { report: report(), last: planned };
}

/** What a plan sets out to do. Values are left out, as one that keeps changing would never repeat. */
function gistOf({ steps }: Plan): string {
  return JSON.stringify(
    steps.map(({ id, differences }) => [id, differences.map(({ subject, key }) => [subject, key])]),
  );
}

/** After these, `apply` or Autopilot does the rest. */
function isLastRound(round: readonly StepResult[], { detach = false }: Convergence): boolean {
  const kinds = new Set(round.map(({ step }) => step.action.kind));
  return kinds.has('recover') || (detach && kinds.has('start-autopilot'));
}

function requireSuccess(round: readonly StepResult[], signal: AbortSignal, report: RunReport): void {
  const errors = round.flatMap(({ error }) => error ?? []);
  if (isNotEmpty(errors)) throw combine(errors);
  if (!signal.aborted) return;
  const left = report.steps.filter(({ status }) => status !== 'done').length;
  const message = `Stopped at a safe point: ${report.steps.length - left} steps are done, and ${left} are left.`;
  throw new K0swayError('interrupted', message, {
    kind: 'interrupted',
    hint: 'Run the command again to carry on.',
  });
}

/** A refusal promises that nothing was changed, so one that comes later is a failure. */
function withProgress(error: unknown, report: RunReport): unknown {
  if (!isK0swayError(error) || report.steps.length === 0) return error;
  const { code, message, hint, host, details } = error;
  const kind = report.changed && error.kind !== 'interrupted' ? 'failed' : error.kind;
  return new K0swayError(code, message, { kind, hint, host, details: { ...details, ...report } });
}

/** Nobody knows what a hook has changed. */
function afterHooks(error: unknown): unknown {
  if (!isK0swayError(error) || error.kind !== 'refused') return error;
  const { code, message, hint, host, details } = error;
  return new K0swayError(code, `${message}\nThe hooks that come before an apply had run.`, {
    hint,
    host,
    details,
  });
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
