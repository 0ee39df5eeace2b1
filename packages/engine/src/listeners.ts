import { isK0swayError, K0swayError, messageOf } from '@k0sway/secrets';
import { once } from 'node:events';
/**
 * Calls the caller's own functions. One that throws or rejects must not end the process, or unwind the run from
 * wherever it stands: it aborts `signal`, and the run stops at its next safe point.
 */
export class Listeners {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;

  guard<Value>(name: string, listener: ((value: Value) => unknown) | undefined): (value: Value) => void {
    const fail = (cause: unknown): void => {
      const message = `\`${name}\` failed: ${messageOf(cause)}`;
      this.#controller.abort(new K0swayError('listener-failed', message, { kind: 'interrupted', cause }));
    };
    return (value) => {
      try {
        Promise.resolve(listener?.(value)).catch(fail);
      } catch (error) {
        fail(error);
      }
    };
  }

  /** The error that a run ends with: a listener's failure comes first, and then where things stand. */
  explain(error: unknown): unknown {
    const failure: unknown = this.signal.reason;
    if (!isK0swayError(failure) || error === failure) return error;
    if (!isK0swayError(error)) return failure;
    const { kind, hint, host, details } = error;
    return new K0swayError(failure.code, `${failure.message}\n${error.message}`, {
      kind,
      hint,
      host,
      details,
    });
  }
}

/** Leaves behind work that does not heed the signal. */
export async function untilAborted<T>(signal: AbortSignal, work: () => T | Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const settled = new AbortController();
  const aborted = once(signal, 'abort', { signal: settled.signal }).then(() =>
    Promise.reject(signal.reason as Error),
  );
  aborted.catch(() => undefined);
  try {
    return await Promise.race([aborted, work()]);
  } finally {
    settled.abort();
  }
}
