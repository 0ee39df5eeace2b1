import { execFileSync } from 'node:child_process';
import { Sensitive } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSections } from '../src/host/sections.js';
import { commandFlags, installArguments, unitWords } from '../src/host/unit.js';
import { assignments } from '../src/host/variables.js';
import { SEEDED } from './support.js';

const TRICKY = [...'a1 \t\'"`\\$%*?~#;&|=(){}é', '$HOME', '%n', '\\x20', '$$'];
const line = fc.string({ unit: fc.constantFrom(...TRICKY) });
const text = fc.string({ unit: fc.constantFrom(...TRICKY, '\n', '\r') });
const FEW = { ...SEEDED, numRuns: 50 };

/** The words that a real shell has after the script. */
function wordsAfter(script: string) {
  const input = `${script}\nfor word; do printf '%s\\0' "$word"; done`;
  return execFileSync('sh', { input, encoding: 'utf8' }).split('\0').slice(0, -1);
}

test('sections come back as they were printed', async () => {
  const body = fc.oneof(
    text,
    text.map((rest) => `\nboundary-of-another-run name\n${rest}`),
  );
  const property = fc.property(
    text,
    fc.uniqueArray(fc.tuple(line.filter(Boolean), body), { selector: ([name]) => name }),
    (lead, parts) => {
      const output = lead + parts.map(([name, content]) => `\nboundary ${name}\n${content}`).join('');
      expect([...parseSections(output, 'boundary')]).toEqual([['', lead], ...parts]);
    },
  );
  await fc.assert(property, SEEDED);
});

test('variables and lists reach the shell as they are', async () => {
  const property = fc.property(text, fc.array(text), (one, list) => {
    const opening = assignments({ ONE: new Sensitive(one), LIST: list, OFF: false, COUNT: 0 });
    const script = `${opening}eval "set -- $LIST"; set -- "$ONE" "$OFF" "$COUNT" "$@"`;
    expect(wordsAfter(script)).toEqual([one, '', '0', ...list]);
  });
  await fc.assert(property, FEW);
});

test('flags survive a systemd unit, in which k0s escapes only spaces', async () => {
  const property = fc.property(text, text, (first, second) => {
    const flags = { labels: [first, second] };
    const words = installArguments('systemd', 'worker', flags).map((word) => word.replaceAll(' ', '\\x20'));
    const unit = `[Service]\nExecStart=/usr/local/bin/k0s ${words.join(' ')}\nRestart=always\n`;
    expect(words.join('').replace(/\\x[0-9a-f]{2}|%%|\$\$/g, '')).not.toMatch(/[\s\\'"%$]/);
    expect(commandFlags(unitWords('systemd', unit))).toEqual(flags);
  });
  await fc.assert(property, SEEDED);
});

test('flags survive an OpenRC script, as we read it and as a shell does', async () => {
  const property = fc.property(line, (value) => {
    const words = installArguments('openrc', 'worker', { labels: [value] });
    const script = `command_args="${words.map((word) => `'${word}' `).join('')}"\n`;
    const expected = ['worker', `--labels=${value}`];
    expect(wordsAfter(`${script}eval "set -- $command_args"`)).toEqual(expected);
    expect(unitWords('openrc', script)).toEqual(expected);
  });
  await fc.assert(property, FEW);
});
