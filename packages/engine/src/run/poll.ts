import { setTimeout as sleep } from 'node:timers/promises';
import type { K0swayError } from '@k0sway/secrets';

interface Wait {
  timeoutMs: number;
  signal: AbortSignal;
  intervalMs?: number;
  /** Hears each new reason for going on waiting. */
  onReason?: (reason: string) => void;
  failure: (reason: string) => K0swayError | Promise<K0swayError>;
}

/** Asks until `obstacle` finds none. It resolves to what is still in the way. */
export async function pollUntilClear(obstacle: () => Promise<string | undefined>, wait: Wait): Promise<void> {
  const deadline = Date.now() + wait.timeoutMs;
  let previous: string | undefined;
  for (let reason = await obstacle(); reason !== undefined; reason = await obstacle()) {
    if (Date.now() >= deadline) throw await wait.failure(reason);
    if (reason !== previous) wait.onReason?.((previous = reason));
    await sleep(wait.intervalMs ?? 500, undefined, { signal: wait.signal });
  }
}
