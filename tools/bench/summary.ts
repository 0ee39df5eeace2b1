import type { Results, Sample, Tool } from './results.js';

export interface Summary {
  /** Each figure is its own median. */
  median: Sample;
  least: number;
  most: number;
  count: number;
}

export type SummaryRow = { title: string } & Partial<Record<Tool, Summary>>;

const FIGURES = ['cpuSeconds', 'peakBytes', 'commands', 'bytesSent'] as const;

/** The measured rows, in the order of `ids`. */
export function summarise({ rows }: Results, ids: readonly string[]): SummaryRow[] {
  return ids.flatMap((id) => {
    const row = rows[id];
    if (!row) return [];
    const k0sctl = rows[id.replace('upgrade-singly', 'upgrade')]?.samples.k0sctl;
    const { k0sway, floor } = row.samples;
    return {
      title: row.title,
      k0sctl: summaryOf(k0sctl),
      k0sway: summaryOf(k0sway),
      floor: summaryOf(floor),
    };
  });
}

function summaryOf(samples?: readonly Sample[]): Summary | undefined {
  if (!samples) return undefined;
  const times = samples.map(({ seconds }) => seconds);
  const median: Sample = { seconds: medianOf(times), cutOff: samples.some(({ cutOff }) => cutOff) };
  for (const figure of FIGURES) {
    const values = samples.flatMap((sample) => sample[figure] ?? []);
    if (values.length > 0) median[figure] = medianOf(values);
  }
  return { median, least: Math.min(...times), most: Math.max(...times), count: samples.length };
}

export function medianOf(values: readonly number[]): number {
  const middle = (values.length - 1) / 2;
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function rounded(value: number, digits = 3): string {
  return String(Number(value.toPrecision(digits)));
}

export function duration({ seconds, cutOff }: Sample): string {
  return `${cutOff ? 'more than ' : ''}${rounded(seconds)} s`;
}

/** How many times longer the first takes than the second. */
export function ratio(slow?: Summary, fast?: Summary): string {
  if (!slow || !fast) return '';
  return `${slow.median.cutOff ? 'more than ' : ''}${rounded(slow.median.seconds / fast.median.seconds)}x`;
}
