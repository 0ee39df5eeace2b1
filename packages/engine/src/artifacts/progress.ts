import type { EngineEvent } from '../events.js';

const REPORT_EVERY_MS = 100;

/** Reports a transfer a few times a second, and at its end. */
export function transferReporter(
  emit: (event: EngineEvent) => void,
  transfer: { name: string; host?: string },
): (bytes: number, totalBytes?: number) => void {
  let reportedAt = 0;
  return (bytes, totalBytes) => {
    if (bytes !== totalBytes && Date.now() - reportedAt < REPORT_EVERY_MS) return;
    reportedAt = Date.now();
    emit({ type: 'transfer', ...transfer, bytes, totalBytes });
  };
}
