import type { EngineEvent } from '@k0sway/engine';
import type { Output } from '../output.js';
import { formatBytes, type Line, toned } from '../text.js';
import { isShown, noticeLine, planView } from '../views/plan.js';
import type { LiveDisplay } from './live.js';

/** Beyond this, a line for each finished step would scroll the live display's news away. */
const MOST_STEPS_LISTED = 100;

/** Shows the engine's events on standard error: live on a terminal, as plain lines elsewhere. */
export class Progress {
  readonly #output: Output;
  readonly #live: LiveDisplay | undefined;
  readonly #noticed = new Set<string>();
  #lastWait: string | undefined;
  #listsSteps = true;

  private constructor(output: Output, live?: LiveDisplay) {
    this.#output = output;
    this.#live = live;
  }

  static async start(output: Output): Promise<Progress> {
    const { stderr, env } = output.terminal;
    if (!stderr.isTTY || env.TERM === 'dumb' || output.isDebug) return new Progress(output);
    const { LiveDisplay } = await import('./live.js');
    return new Progress(output, new LiveDisplay(output));
  }

  show(event: EngineEvent): void {
    this.#live?.update(event);
    if (event.type === 'debug')
      this.#output.debug(event.host ? `${event.host}: ${event.message}` : event.message);
    else if (event.type === 'notice') this.notice(event.message);
    else if (event.type === 'planned' && event.plan.steps.length > 0) {
      for (const notice of event.plan.notices) this.#noticed.add(notice);
      this.#listsSteps = !this.#live || event.plan.steps.length <= MOST_STEPS_LISTED;
      this.#output.note(planView(event.plan));
    } else {
      const line = this.#endLine(event) ?? (this.#live ? undefined : this.#plainLine(event));
      if (line) this.#output.note([line]);
    }
  }

  /** Each is shown once. */
  notice(message: string): void {
    if (!this.#noticed.has(message)) this.#output.note([noticeLine(message)]);
    this.#noticed.add(message);
  }

  stop(): void {
    this.#live?.stop();
  }

  #endLine(event: EngineEvent): Line | undefined {
    if (event.type !== 'step-ended' || event.status === 'skipped' || !isShown(event.step)) return undefined;
    const { step, status, durationMs } = event;
    if (status === 'done' && !this.#listsSteps) return undefined;
    return [
      `${step.host ?? 'cluster'}: `,
      toned(status === 'done' ? 'green' : 'red', `${status}: `),
      step.title,
      toned('dim', ` (${(durationMs / 1000).toFixed(1)}s)`),
    ];
  }

  #plainLine(event: EngineEvent): Line | undefined {
    switch (event.type) {
      case 'step-started':
        return isShown(event.step) ? `${event.step.host ?? 'cluster'}: ${event.step.title}` : undefined;
      case 'step-progress':
        return `${event.step.host ?? 'cluster'}: ${event.message}`;
      case 'transfer':
        if (event.bytes !== event.totalBytes) return undefined;
        return `${event.host ?? 'download'}: transferred ${event.name} (${formatBytes(event.bytes)})`;
      case 'waiting':
        if (event.message === this.#lastWait) return undefined;
        this.#lastWait = event.message;
        return event.message;
      default:
        return undefined;
    }
  }
}
