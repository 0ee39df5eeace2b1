import type { Results } from './results.js';
import { duration, ratio, rounded, type Summary, type SummaryRow } from './summary.js';

/** Markdown: one table of times, and one of what else the runs cost. */
export function tables({ machine, versions }: Results, rows: readonly SummaryRow[]): string {
  const programs = Object.entries(versions).map(([name, version]) => `${name} ${version}`);
  return [
    `Measured on ${[machine, ...programs].join(', ')}. Times are medians, with the range and the number of runs.`,
    table(
      ['Work', 'k0sctl', 'k0sway', 'Faster by', 'Floor', 'k0sway / floor'],
      rows.map(({ title, k0sctl, k0sway, floor }) => [
        title,
        time(k0sctl),
        time(k0sway),
        ratio(k0sctl, k0sway),
        time(floor),
        ratio(k0sway, floor),
      ]),
    ),
    'Each cell gives k0sctl, then k0sway. A run that was cut off counts only until then, and is marked >.',
    table(['Work', 'Remote commands', 'Sent, MB', 'CPU, s', 'Peak memory, MB'], rows.map(costs)),
  ].join('\n\n');
}

function time(summary?: Summary): string {
  if (!summary) return '';
  const { median, least, most, count } = summary;
  return `${duration(median)} (${count === 1 ? '1 run' : `${rounded(least)} to ${rounded(most)}, ${count} runs`})`;
}

function costs({ title, k0sctl, k0sway }: SummaryRow): string[] {
  const columns = [
    ['commands', (count: number) => String(Math.round(count))],
    ['bytesSent', megabytes],
    ['cpuSeconds', rounded],
    ['peakBytes', megabytes],
  ] as const;
  const cells = columns.map(([figure, format]) =>
    [k0sctl, k0sway].map((summary) => {
      const value = summary?.median[figure];
      return value === undefined ? '-' : `${summary?.median.cutOff ? '>' : ''}${format(value)}`;
    }),
  );
  return [title, ...cells.map((pair) => pair.join(' / '))];
}

function megabytes(bytes: number): string {
  return rounded(bytes / 1e6);
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
