import assert from 'node:assert/strict';
import { compare, snapshot } from '@k0sway/drift';
import { apply, drift, plan, status } from '@k0sway/engine';
import { type Block, driftView, Output, planMarkdown, planView, statusView } from '@k0sway/plugin-kit';
import { Trial } from '../scale/trial.js';
import type { Case } from './case.js';
import { discard, secretText, times } from './inputs.js';

/** Lays out, redacts and writes what an operation found on simulated hosts. */
function view<T>(name: string, find: (trial: Trial) => Promise<T>, show: (found: T) => Block[]): Case {
  return {
    work: `\`${name}\`, printed`,
    input: [100, 'hosts'],
    async prepare(count, { dir }) {
      const found = await find(new Trial(count, dir));
      const output = new Output(
        { stdin: process.stdin, stdout: discard(), stderr: discard(), env: {} },
        false,
      );
      output.redactor.add(secretText(0));
      return () => output.print(show(found));
    },
  };
}

async function statusOfInstalled(trial: Trial): ReturnType<typeof status> {
  await trial.run(apply, await trial.cluster());
  return trial.run(status, await trial.cluster());
}

async function driftOfEveryWorker(trial: Trial): ReturnType<typeof drift> {
  await trial.run(apply, await trial.cluster());
  return trial.run(drift, await trial.cluster({ pools: { main: { labels: { tier: 'web' } } } }));
}

export const VIEWS: Case[] = [
  {
    work: '`snapshot` and `compare`',
    input: [2000, 'values'],
    async prepare(count) {
      const declared = times(count / 2, (index) => ({ name: `item-${index}`, size: index }));
      const live = declared.map((item) => (item.size % 10 ? { ...item } : { ...item, size: -1 }));
      return () => {
        const differences = compare({ subject: 'items', declared, live, recorded: snapshot(declared) });
        assert.equal(differences.length, count / 20);
      };
    },
  },
  view('planView', async (trial) => trial.run(plan, await trial.cluster()), planView),
  view(
    'planMarkdown',
    async (trial) => trial.run(plan, await trial.cluster()),
    (found) => [planMarkdown(found, String)],
  ),
  view('statusView', statusOfInstalled, statusView),
  view('driftView', driftOfEveryWorker, driftView),
];
