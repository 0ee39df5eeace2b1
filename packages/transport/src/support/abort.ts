/** Stops waiting when the signal aborts, with its reason. The work itself goes on. */
export function orAbort<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A signal with a timer that can be set, replaced and cleared. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  #timer: NodeJS.Timeout | undefined;

  set(ms: number, reason: () => Error): void {
    this.clear();
    if (this.signal.aborted) return;
    this.#timer = setTimeout(() => this.abort(reason()), Math.min(ms, LONGEST_TIMER_MS));
  }

  clear(): void {
    clearTimeout(this.#timer);
  }

  abort(reason?: unknown): void {
    this.clear();
    this.#controller.abort(reason);
  }
}
