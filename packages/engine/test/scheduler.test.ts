import { setImmediate as tick } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Step } from '../src/plan/step.js';
import { schedule } from '../src/run/scheduler.js';
import { SEEDED } from './support.js';

function step(id: string, fields: Partial<Step> = {}): Step {
  return {
    id,
    title: id,
    action: { kind: 'checkpoint' },
    harm: 'none',
    after: [],
    differences: [],
    ...fields,
  };
}

/** Runs steps that end only when the test says so. */
function begin(steps: Step[], capacity = {}) {
  const interruption = new AbortController();
  const running = new Map<string, (error?: unknown) => void>();
  const execute = ({ id }: Step) =>
    new Promise<'done'>((resolve, reject) =>
      running.set(id, (error) => (error ? reject(error) : resolve('done'))),
    );
  const results = schedule({ steps, capacity }, execute, { signal: interruption.signal, emit: () => {} });
  return {
    interruption,
    running: () => [...running.keys()],
    statuses: async () => (await results).map((result) => `${result.step.id} ${result.status}`),
    /** Resolves to the steps that are then running. */
    async end(id: string, error?: unknown) {
      running.get(id)!(error);
      running.delete(id);
      await tick();
      return [...running.keys()];
    },
  };
}

const workers = ['a', 'b', 'c', 'd'].map((id) => step(id, { group: 'workers', harm: 'drain' }));

test('a step starts as soon as its own dependencies are done', async () => {
  const run = begin([step('slow'), step('quick'), step('next', { after: ['quick'] })]);
  expect(await run.end('quick')).toEqual(['slow', 'next']);
});

test('a window slides', async () => {
  const run = begin(workers, { workers: 2 });
  expect(run.running()).toEqual(['a', 'b']);
  expect(await run.end('b')).toEqual(['a', 'c']);
});

test('a failure halts what does harm, and lets the rest end', async () => {
  const tidy = step('tidy', { after: ['d'], always: true });
  const run = begin([...workers, step('harmless', { after: ['b'] }), tidy], { workers: 2 });
  expect(await run.end('a', new Error('broken'))).toEqual(['b', 'tidy']);
  for (const id of ['b', 'harmless', 'tidy']) await run.end(id);
  expect((await run.statuses()).join()).toBe('a failed,b done,c skipped,d skipped,harmless done,tidy done');
});

test('an interruption starts only what tidies up, and is no failure', async () => {
  const run = begin([
    step('a'),
    step('b'),
    step('c', { after: ['a'] }),
    step('tidy', { after: ['c'], always: true }),
  ]);
  run.interruption.abort();
  await run.end('b', run.interruption.signal.reason);
  expect(await run.end('a')).toEqual(['tidy']);
  await run.end('tidy');
  expect(await run.statuses()).toEqual(['a done', 'b skipped', 'c skipped', 'tidy done']);
});

test('any plan ends, in order and within its windows, whichever steps fail', async () => {
  const shape = fc.record({
    after: fc.uniqueArray(fc.nat(11), { maxLength: 3 }),
    group: fc.constantFrom(undefined, 'one', 'two'),
    harm: fc.constantFrom('none', 'drain'),
    fails: fc.nat(7).map((number) => number === 7),
  });
  const capacity = { one: 1, two: 2 };
  const property = fc.property(fc.array(shape, { maxLength: 12 }), fc.scheduler(), async (shapes, order) => {
    const steps = shapes.map(({ after, group, harm }, index) =>
      step(String(index), { group, harm, after: after.filter((other) => other < index).map(String) }),
    );
    const [active, done, faults] = [new Set<Step>(), new Set<string>(), [] as string[]];
    const execute = async (own: Step) => {
      const peers = [...active.add(own)].filter(({ group }) => group === own.group);
      if (own.group && peers.length > capacity[own.group as 'one']) faults.push(`${own.id} had no room`);
      if (!own.after.every((id) => done.has(id))) faults.push(`${own.id} was early`);
      await order.schedule(Promise.resolve());
      active.delete(own);
      if (shapes[Number(own.id)]!.fails) throw new Error('broken');
      done.add(own.id);
      return 'done' as const;
    };
    const surroundings = { signal: new AbortController().signal, emit: () => {} };
    const results = await order.waitFor(schedule({ steps, capacity }, execute, surroundings));
    expect(faults).toEqual([]);
    expect(results).toHaveLength(steps.length);
    if (!shapes.some(({ fails }) => fails)) expect(done.size).toBe(steps.length);
  });
  await fc.assert(property, SEEDED);
});
