import { stripVTControlCharacters } from 'node:util';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Output, Progress } from '../src/index.js';
import { Board } from '../src/progress/board.js';
import { fleet, planOf, step } from './plans.js';
import { fakeTerminal } from './support.js';

const install = step('w1', 'Install k0s');

async function start(shape = {}) {
  const terminal = fakeTerminal(shape);
  const output = new Output(terminal, false);
  const progress = await Progress.start(output);
  const nextFrame = () => {
    terminal.stderr.text = '';
    vi.advanceTimersByTime(100);
    return stripVTControlCharacters(terminal.stderr.text).trimEnd();
  };
  return { terminal, output, progress, nextFrame };
}

beforeEach(() => void vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] }));
afterEach(() => void vi.useRealTimers());

it('prints plain lines, each once, where there is no terminal', async () => {
  const { terminal, progress } = await start();
  progress.show({ type: 'step-started', step: install });
  for (const bytes of [1, 2e6])
    progress.show({ type: 'transfer', host: 'w1', name: 'k0s', bytes, totalBytes: 2e6 });
  progress.show({ type: 'step-ended', step: install, status: 'done', durationMs: 1500 });
  for (const type of ['waiting', 'waiting', 'notice', 'notice', 'debug'] as const)
    progress.show({ type, message: type });
  expect(terminal.stdout.text).toBe('');
  expect(terminal.stderr.text).toBe(
    'w1: Install k0s\nw1: transferred k0s (2.0 MB)\nw1: done: Install k0s (1.5s)\nwaiting\nNote: notice\n',
  );
});

it('draws a bar in place of the step, and drops it when the step fails', () => {
  const board = new Board();
  const rows = () => board.rows({ width: 40, height: 9 }, 0);
  board.update({ type: 'planned', plan: planOf([install, step('w2', 'Later')]) }, 0);
  board.update({ type: 'step-started', step: install }, 0);
  board.update({ type: 'transfer', host: 'w1', name: 'k0s', bytes: 1e6, totalBytes: 2e6 }, 0);
  expect(rows()).toEqual(['w1  ████░░░░ 50% of 2.0 MB  k0s', '0/2 steps']);
  board.update({ type: 'step-ended', step: install, status: 'failed', durationMs: 1 }, 0);
  expect(rows()).toEqual(['1/2 steps, 1 failed']);
});

it('fits a thousand hosts on a small screen', async () => {
  const { progress, nextFrame } = await start({ isTTY: true, columns: 21, rows: 6 });
  progress.show({ type: 'planned', plan: planOf(fleet) });
  for (const each of fleet) progress.show({ type: 'step-started', step: each });
  expect(nextFrame().split('\n')).toEqual([
    'worker-0  0s  Insta…',
    'worker-1  0s  Insta…',
    'and 998 more',
    '0/1000 steps',
  ]);
});

it('redacts a line before it cuts it', async () => {
  const { output, progress, nextFrame } = await start({ isTTY: true, columns: 16 });
  output.redactor.add('hunter2-hunter2-hunter2');
  progress.show({ type: 'waiting', message: 'for hunter2-hunter2-hunter2' });
  expect(nextFrame()).toBe('for [redacted]');
});

it('does not draw over a question', async () => {
  const { progress, nextFrame } = await start({ isTTY: true });
  progress.show({ type: 'observed', host: 'w1' });
  expect(nextFrame()).toBe('Observed 1 host');
  progress.show({ type: 'planned', plan: planOf([install]) });
  expect(nextFrame()).toBe('');
});
