import type { K0swayError } from '@k0sway/secrets';
import { asError } from '../errors.js';
import type { EngineEvent, StepStatus } from '../events.js';
import type { Plan, Step } from '../plan/step.js';

export interface StepResult {
  step: Step;
  status: StepStatus;
  error?: K0swayError;
}

interface Surroundings {
  signal: AbortSignal;
  emit: (event: EngineEvent) => void;
}

/**
 * Starts each step as soon as those that it waits for are done and its group has room. After a failure no step
 * that does harm starts; after an interruption none does. Steps that tidy up run all the same.
 */
export function schedule(
  { steps, capacity }: Pick<Plan, 'steps' | 'capacity'>,
  execute: (step: Step) => Promise<'done' | 'skipped'>,
  { signal, emit }: Surroundings,
): Promise<StepResult[]> {
  const results = new Map<string, StepResult>();
  const unmet = new Map(steps.map((step) => [step, step.after.length]));
  const dependents = new Map(steps.map(({ id }) => [id, [] as Step[]]));
  for (const step of steps) step.after.forEach((id) => dependents.get(id)?.push(step));
  const room = new Map(Object.entries(capacity).map(([group, size]) => [group, size || Infinity]));
  const queues = new Map([...room.keys()].map((group) => [group, [] as Step[]]));
  const unblocked = steps.filter(({ after }) => after.length === 0);
  let failed = false;

  return new Promise((resolve) => {
    const mayStart = (step: Step): boolean =>
      step.always === true ||
      (!signal.aborted &&
        !(failed && step.harm !== 'none') &&
        step.after.every((id) => results.get(id)?.status === 'done'));

    const end = (result: StepResult, durationMs: number): void => {
      const { step, status, error } = result;
      results.set(step.id, result);
      failed ||= status === 'failed';
      emit({ type: 'step-ended', step, status, durationMs, ...(error && { error: error.message }) });
      for (const dependent of dependents.get(step.id) ?? []) {
        const left = (unmet.get(dependent) ?? 0) - 1;
        unmet.set(dependent, left);
        if (left === 0) unblocked.push(dependent);
      }
    };

    const adjust = ({ group }: Step, by: number): void => {
      if (group) room.set(group, (room.get(group) ?? 0) + by);
    };

    const run = async (step: Step): Promise<void> => {
      const startedAt = performance.now();
      adjust(step, -1);
      emit({ type: 'step-started', step });
      const result = await execute(step).then(
        (status): StepResult => ({ step, status }),
        (error: unknown): StepResult =>
          signal.aborted && isAbort(error, signal)
            ? { step, status: 'skipped' }
            : { step, status: 'failed', error: asError(error) },
      );
      adjust(step, +1);
      end(result, Math.round(performance.now() - startedAt));
      unblocked.unshift(...(queues.get(step.group ?? '')?.splice(0, 1) ?? []));
      advance();
    };

    const advance = (): void => {
      for (let step = unblocked.shift(); step; step = unblocked.shift()) {
        const queue = queues.get(step.group ?? '');
        if (!mayStart(step)) {
          end({ step, status: 'skipped' }, 0);
          unblocked.push(...(queue?.splice(0, 1) ?? []));
        } else if (queue && room.get(step.group ?? '') === 0) queue.push(step);
        else void run(step);
      }
      if (results.size === steps.length) resolve(steps.flatMap(({ id }) => results.get(id) ?? []));
    };

    advance();
  });
}

function isAbort(error: unknown, signal: AbortSignal): boolean {
  return error === signal.reason || (error instanceof Error && error.name === 'AbortError');
}
