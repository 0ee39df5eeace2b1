import { setTimeout as sleep } from 'node:timers/promises';
import { log, messageOf } from '../output.js';

/** Repeats work until it succeeds, and logs each new way in which it fails. */
export async function persist<T>(what: string, work: () => Promise<T>): Promise<T> {
  let logged = '';
  for (let pauseMs = 50; ; pauseMs = Math.min(pauseMs * 1.5, 1000)) {
    try {
      return await work();
    } catch (error) {
      const message = messageOf(error);
      if (message !== logged) log('warning', `Failed to ${what}: ${message}`);
      logged = message;
      await sleep(pauseMs);
    }
  }
}

export async function repeat(
  what: string,
  pauseMs: () => number,
  work: () => Promise<unknown>,
): Promise<never> {
  for (;;) {
    await persist(what, work);
    await sleep(pauseMs());
  }
}

/** Keeps the process up and doing nothing, as k0s is when a part that it supervises keeps failing. */
export function idle(): Promise<never> {
  return new Promise(() => setInterval(() => undefined, 60_000));
}
