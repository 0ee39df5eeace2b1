import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { planMarkdown } from '../src/index.js';
import { planOf, step } from './plans.js';

const asItIs = (text: string) => text;
const changing = (expected: string) =>
  step('worker-1', 'Restart k0s', {
    harm: 'restart',
    differences: [{ subject: 'environment', key: 'A', expected, actual: 'old', moved: 'file' }],
  });

it('shows the steps as a diff under their summary', () => {
  expect(planMarkdown(planOf([changing('new')], ['Mind the gap.']), asItIs).split('\n')).toEqual([
    '### Plan: 1 step on 1 host.',
    '',
    '```text',
    'Cluster: test',
    'Note: Mind the gap.',
    '```',
    '',
    '```diff',
    'worker-1 (worker, running)',
    '  Restart k0s [restarts]',
    '    environment A',
    '-       old',
    '+       new',
    '```',
  ]);
});

it('keeps any text inside its code block', async () => {
  const text = fc.string({ unit: fc.constantFrom('`', '```', '\n', '<b>', '@team', ' ') });
  await fc.assert(
    fc.property(text, (value) => {
      const markdown = planMarkdown(planOf([changing(value)], [value]), asItIs);
      expect(markdown.replace(/^(`{3,})\w+\n[^]*?^ *\1`* *$/gm, '').trim()).toBe(
        '### Plan: 1 step on 1 host.',
      );
    }),
    { seed: 7 },
  );
});

it('fits into a comment, and says what it left out', () => {
  const steps = Array.from({ length: 3000 }, (_, index) => step(`worker-${index}`, `Install on ${index}`));
  const markdown = planMarkdown(planOf(steps), asItIs);
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/```\n\n\d+ more lines are left out/);
});
