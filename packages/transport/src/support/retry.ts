import pRetry from 'p-retry';
import { isEarlyClose } from '../errors.js';
import { orAbort } from './abort.js';

/** Tries again while sshd hangs up before its greeting. An abort ends the wait at once. */
export function retryEarlyCloses<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
  const attempts = pRetry(attempt, {
    retries: 8,
    minTimeout: 50,
    maxTimeout: 600,
    randomize: true,
    signal,
    shouldRetry: ({ error }) => isEarlyClose(error),
  });
  return orAbort(attempts, signal);
}
