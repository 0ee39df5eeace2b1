import type { Plan } from '@k0sway/engine';
import { type Line, spansOf, textOf } from '../text.js';
import { planSections, summaryOf } from './plan.js';

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_DETAILS = 50_000;

/**
 * A plan for a pull request. Whatever comes from the file or a host stands in a code block, where it is only text.
 * `clean` redacts, which has to come before anything is cut.
 */
export function planMarkdown(plan: Plan, clean: (text: string) => string): string {
  const { hosts, remarks } = planSections(plan);
  const textsOf = (lines: readonly Line[]): string[] =>
    lines.flatMap((line) => clean(spansOf(line).map(textOf).join('')).split('\n'));
  const details = hosts.length > 0 ? codeBlock('diff', textsOf(hosts).map(signFirst), LONGEST_DETAILS) : [];
  const notes = codeBlock('text', textsOf([`Cluster: ${plan.cluster}`, ...remarks]), LONGEST_DETAILS / 5);
  return [`### ${summaryOf(plan)}`, ...notes, ...details].join('\n\n');
}

/** A diff is coloured by its first column. */
function signFirst(line: string): string {
  return line.replace(/^( +)([+-]) /, '$2$1 ');
}

function codeBlock(language: string, lines: readonly string[], longest: number): string[] {
  let length = 0;
  const shown = lines.filter((line) => (length += line.length + 1) <= longest);
  const text = shown.join('\n').trimEnd();
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const left = lines.length - shown.length;
  return [
    `${fence}${language}\n${text}\n${fence}`,
    ...(left > 0 ? [`${left} more lines are left out. \`k0sway plan\` shows them all.`] : []),
  ];
}
