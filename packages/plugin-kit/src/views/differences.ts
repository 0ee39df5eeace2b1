import type { ClusterDifference, Drift } from '@k0sway/engine';
import { type Block, indent, type Line, plural, toned } from '../text.js';

const MOVED = {
  file: 'the file changed',
  host: 'the host changed',
  both: 'both changed',
  unknown: 'never recorded',
} as const;

function titleOf({ subject, item, key }: ClusterDifference): string {
  return [subject, key?.includes(item ?? '') ? undefined : item, key].filter(Boolean).join(' ');
}

/** `-` is what is there, and `+` what the file asks for. */
export function differenceLines(difference: ClusterDifference, depth: number, remark = ''): Line[] {
  const side = (sign: string, tone: 'red' | 'green', value: unknown): Line[] => {
    if (value === null || value === undefined) return [];
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return [toned(tone, indent(text.trimEnd().replace(/^/gm, `${sign} `), depth + 2))];
  };
  return [
    [indent(titleOf(difference), depth), toned('dim', remark)],
    ...side('-', 'red', difference.actual),
    ...side('+', 'green', difference.expected),
  ];
}

export function driftView({ differences, obstacles, skipped, inSync }: Drift): Block[] {
  const byHost = new Map<string, Line[]>();
  for (const difference of differences) {
    const { host = 'cluster', moved, unrepairable } = difference;
    const lines = byHost.get(host) ?? [toned('bold', host)];
    lines.push(...differenceLines(difference, 2, ` (${MOVED[moved]})`));
    if (unrepairable) lines.push(toned('yellow', `    apply leaves this: ${unrepairable}`));
    byHost.set(host, lines);
  }
  return [
    ...[...byHost.values()].flatMap((lines) => [...lines, '']),
    ...skipped.map((host) => toned('yellow', `${host} did not answer, and was not compared.`)),
    ...obstacles.map((obstacle) => toned('yellow', `apply would refuse: ${obstacle}`)),
    inSync
      ? toned('green', 'In sync.')
      : toned('yellow', `${plural(differences.length, 'difference')} (- live, + declared).`),
  ];
}
