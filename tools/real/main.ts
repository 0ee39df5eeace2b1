// `npm run test:real`: every scenario and the fault matrix on real k0s. What has passed is not run again.
import { sandboxProblem } from '@k0sway/testing';
import { fail } from '../cli.js';
import { readOptions } from './options.js';
import { listParts, type Part } from './parts.js';
import { keptResult, runPart } from './results.js';

const HEAD = ['part', 'outcome', 'passed', 'failed', 'skipped', 'seconds', 'ran on'];

function rowOf(part: Part): string[] {
  const result = keptResult(part);
  if (!result) return [part.name, 'not run'];
  const { outcome, passed, failed, skipped, seconds, ranOn } = result;
  return [part.name, outcome, ...[passed, failed, skipped, seconds].map(String), ranOn.join(', ') || '-'];
}

function printTable(rows: string[][]): void {
  const widths = HEAD.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

const isDone = (part: Part): boolean => ['passed', 'skipped'].includes(keptResult(part)?.outcome ?? '');

const options = readOptions();
const parts = listParts(options);
if (parts.length === 0) fail(`No part is named like ${options.filters.join(' or ')}.`);

// Skipped scenarios would prove nothing.
const problem = await sandboxProblem();
if (problem) fail(problem);

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort());
for (const part of options.tableOnly ? [] : parts) {
  if (interruption.signal.aborted) break;
  if (options.afresh || !isDone(part)) await runPart(part, interruption.signal);
}

const components = options.env['K0SWAY_TEST_IMAGE_BUNDLE'] ? 'on' : 'off, for want of --image-bundle';
console.log(`\nThe network, DNS, konnectivity and metrics of k0s are ${components}.`);
printTable([HEAD, ...parts.map(rowOf)]);
process.exitCode = parts.every(isDone) ? 0 : 1;
