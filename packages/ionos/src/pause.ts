import { setTimeout } from 'node:timers/promises';
import type { RunOptions } from './events.js';

const POLL_MS = 5000;

/** Starts at an eighth of the longest pause, and doubles. */
export function backoffMs(round: number, { pollMs = POLL_MS }: RunOptions): number {
  return pollMs * Math.min(1, 2 ** round / 8);
}

/** Throws the signal's own reason when aborted. */
export async function pause(ms: number, { signal }: RunOptions): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
