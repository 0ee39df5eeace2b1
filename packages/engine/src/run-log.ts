import type { EngineEvent } from './events.js';
import { readEntry, type Store, writeEntry } from './store.js';

const LOGS_KEPT = 20;
const LINES_KEPT = 5_000;
const LINE_LENGTH = 400;

/** The last lines of one run. The store keeps a ring of these, so it stays under 40 MB. */
export class RunLog {
  #lines: string[] = [];

  /** Events are redacted before they come here. */
  add(event: EngineEvent): void {
    const text = describe(event);
    if (text === undefined) return;
    for (const line of text.split('\n'))
      this.#lines.push(`${new Date().toISOString()} ${line}`.slice(0, LINE_LENGTH));
    if (this.#lines.length > 2 * LINES_KEPT) this.#lines = this.#lines.slice(-LINES_KEPT);
  }

  /** Resolves to where it can be read. */
  async save(store: Store): Promise<string> {
    const number =
      (((await readEntry<{ latest: number }>(store, 'logs/index'))?.latest ?? 0) % LOGS_KEPT) + 1;
    const name = `logs/run-${number}.log`;
    await store.write(name, `${this.#lines.slice(-LINES_KEPT).join('\n')}\n`);
    await writeEntry(store, 'logs/index', { latest: number });
    return store.locate?.(name) ?? name;
  }
}

function describe(event: EngineEvent): string | undefined {
  switch (event.type) {
    case 'planned':
      return `planned ${event.plan.steps.length} steps`;
    case 'step-started':
      return `${event.step.id}: ${event.step.title}`;
    case 'step-progress':
      return `${event.step.id}: ${event.message}`;
    case 'step-ended':
      return `${event.step.id}: ${event.status} after ${event.durationMs} ms ${event.error ?? ''}`;
    case 'debug':
      return event.host ? `${event.host}: ${event.message}` : event.message;
    case 'notice':
    case 'waiting':
      return event.message;
    default:
      return undefined;
  }
}
