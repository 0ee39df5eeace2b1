import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Part } from './parts.js';

const FOLDER = join(homedir(), '.cache/k0sway-tests/results');

/** What is used of vitest's JSON report. */
interface Report {
  success: boolean;
  startTime: number;
  numPassedTests: number;
  numFailedTests: number;
  numPendingTests: number;
  testResults: {
    endTime: number;
    assertionResults: { meta?: { cases?: number; held?: number; ranOn?: string[] } }[];
  }[];
}

export interface Result {
  outcome: 'passed' | 'failed' | 'skipped';
  /** Tests, or for the fault matrix its cases. */
  passed: number;
  failed: number;
  skipped: number;
  seconds: number;
  /** The k0s that its cluster files named. */
  ranOn: string[];
}

function reportPath({ name, fingerprint }: Part): string {
  return join(FOLDER, `${name}-${fingerprint}.json`);
}

/** How the part last ended on these sources and binaries. */
export function keptResult(part: Part): Result | undefined {
  if (!existsSync(reportPath(part))) return undefined;
  const report = JSON.parse(readFileSync(reportPath(part), 'utf8')) as Report;
  const notes = report.testResults.flatMap(({ assertionResults }) =>
    assertionResults.map(({ meta }) => meta ?? {}),
  );
  const sum = (field: 'cases' | 'held'): number =>
    notes.reduce((total, note) => total + (note[field] ?? 0), 0);
  const counts =
    sum('cases') > 0
      ? { passed: sum('held'), failed: sum('cases') - sum('held'), skipped: 0 }
      : { passed: report.numPassedTests, failed: report.numFailedTests, skipped: report.numPendingTests };
  const end = Math.max(report.startTime, ...report.testResults.map(({ endTime }) => endTime));
  return {
    outcome: !report.success ? 'failed' : counts.passed > 0 ? 'passed' : 'skipped',
    ...counts,
    seconds: Math.round((end - report.startTime) / 1000),
    ranOn: [...new Set(notes.flatMap(({ ranOn }) => ranOn ?? []))].sort(),
  };
}

export async function runPart(part: Part, interrupted: AbortSignal): Promise<void> {
  mkdirSync(FOLDER, { recursive: true });
  const draft = `${reportPath(part)}.${process.pid}`;
  const reporting = ['--reporter=verbose', '--reporter=json', `--outputFile.json=${draft}`];
  await execa('vitest', ['run', '--project', 'e2e', ...reporting, ...part.words], {
    env: part.env,
    stdio: ['ignore', 'inherit', 'inherit'],
    preferLocal: true,
    reject: false,
    cancelSignal: interrupted,
  });
  // The report of a run that was cut short counts the rest as skipped.
  if (existsSync(draft) && !interrupted.aborted) renameSync(draft, reportPath(part));
}
