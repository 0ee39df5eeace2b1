import { readdir, readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import * as engine from '../src/index.js';

const HELPERS = [
  'directoryStore',
  'hostNamed',
  'checkKubeconfigFile',
  'installArguments',
  'needsConsent',
  'newestK0s',
  'newestK0sctl',
];

it('declares the effect of every operation', () => {
  const calls = Object.entries(engine).filter(
    ([name, value]) => typeof value === 'function' && !HELPERS.includes(name),
  );
  expect(calls.map(([name]) => name).sort()).toEqual(Object.keys(engine.EFFECTS));
});

it('agrees with what each says of itself in an editor', async () => {
  const folder = new URL('../src/operations/', import.meta.url);
  const sources = await Promise.all(
    (await readdir(folder)).map((name) => readFile(new URL(name, folder), 'utf8')),
  );
  const said = [
    ...sources.join('').matchAll(/\/\*\* (Read-only|Destructive)\b.*\nexport (?:async )?function (\w+)/g),
  ];
  expect(Object.fromEntries(said.map(([, effect, name]) => [name, effect!.toLowerCase()]))).toEqual(
    engine.EFFECTS,
  );
});
