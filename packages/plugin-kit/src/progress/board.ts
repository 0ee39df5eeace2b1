import type { EngineEvent, Step } from '@k0sway/engine';
import { formatBytes, plural } from '../text.js';
import { isShown } from '../views/plan.js';

const WIDE_SCREEN = 70;

type Transfer = Extract<EngineEvent, { type: 'transfer' }>;

interface Activity {
  step: Step;
  startedAt: number;
  message?: string;
}

/** What is going on now, as rows of plain text. */
export class Board {
  readonly #activities = new Map<string, Activity>();
  readonly #transfers = new Map<string, Transfer>();
  readonly #observed = new Set<string>();
  #waiting: string | undefined;
  #counts = { planned: 0, ended: 0, failed: 0 };

  get isBusy(): boolean {
    return this.#activities.size > 0;
  }

  update(event: EngineEvent, now: number): void {
    switch (event.type) {
      case 'observed':
        this.#observed.add(event.host);
        break;
      case 'planned':
        this.#counts = { planned: event.plan.steps.filter(isShown).length, ended: 0, failed: 0 };
        this.#waiting = undefined;
        break;
      case 'step-started':
        if (isShown(event.step)) this.#activities.set(event.step.id, { step: event.step, startedAt: now });
        break;
      case 'step-progress': {
        const activity = this.#activities.get(event.step.id);
        if (activity) activity.message = event.message;
        break;
      }
      case 'step-ended':
        this.#activities.delete(event.step.id);
        if (isShown(event.step)) this.#counts.ended++;
        if (event.status === 'failed') this.#counts.failed++;
        // A transfer that broke off never reports its end. One that goes on comes back.
        for (const [key, { host }] of this.#transfers)
          if (host === event.step.host) this.#transfers.delete(key);
        break;
      case 'transfer':
        if (event.bytes === event.totalBytes) this.#transfers.delete(`${event.host} ${event.name}`);
        else this.#transfers.set(`${event.host} ${event.name}`, event);
        break;
      case 'waiting':
        this.#waiting = event.message;
        break;
      default:
    }
  }

  /** At most `height` rows: transfers, then the longest-running steps, then the totals. */
  rows({ width, height }: { width: number; height: number }, now: number): string[] {
    const sending = new Set([...this.#transfers.values()].flatMap(({ host }) => host ?? []));
    const rows = [
      ...[...this.#transfers.values()].map((transfer) => transferRow(transfer, width)),
      ...[...this.#activities.values()]
        .filter(({ step }) => !sending.has(step.host ?? ''))
        .map((activity) => activityRow(activity, now)),
    ];
    const shown = rows.length < height ? rows : rows.slice(0, Math.max(0, height - 2));
    const more = shown.length < rows.length ? [`and ${rows.length - shown.length} more`] : [];
    return [...shown, ...more, this.#totals()].slice(-height);
  }

  #totals(): string {
    const { planned, ended, failed } = this.#counts;
    if (ended < planned) return `${ended}/${planned} steps${failed > 0 ? `, ${failed} failed` : ''}`;
    return (
      this.#waiting ??
      (this.#observed.size > 0 ? `Observed ${plural(this.#observed.size, 'host')}` : 'Working')
    );
  }
}

function activityRow({ step, startedAt, message }: Activity, now: number): string {
  const seconds = Math.floor((now - startedAt) / 1000);
  return `${step.host ?? 'cluster'}  ${seconds}s  ${step.title}${message ? `: ${message}` : ''}`;
}

function transferRow({ host = 'download', name, bytes, totalBytes }: Transfer, width: number): string {
  if (!totalBytes) return `${host}  ${formatBytes(bytes)}  ${name}`;
  const share = Math.min(1, bytes / totalBytes);
  const cells = width < WIDE_SCREEN ? 8 : 20;
  const bar = '█'.repeat(Math.floor(share * cells)).padEnd(cells, '░');
  return `${host}  ${bar} ${String(Math.floor(share * 100)).padStart(2)}% of ${formatBytes(totalBytes)}  ${name}`;
}
