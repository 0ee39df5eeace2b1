import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Interfaces } from '@oclif/core';
import { expect, it, onTestFinished } from 'vitest';
import { captureConsole } from '../src/console.js';
import { loadExtension, Output } from '../src/index.js';
import { fakeTerminal } from './support.js';

async function load(exported: string, k0sway: unknown = { extension: 'extension.mjs' }) {
  const root = await mkdtemp(join(tmpdir(), 'k0sway-plugin-'));
  onTestFinished(() => rm(root, { recursive: true }));
  await writeFile(join(root, 'extension.mjs'), `export default ${exported};`);
  return loadExtension({ name: 'policy', root, pjson: { k0sway } } as unknown as Interfaces.Plugin);
}

it('loads an extension, where the plugin names one', async () => {
  expect(await load('{ reviewPlan() {} }')).toEqual([{ name: 'policy', reviewPlan: expect.any(Function) }]);
  expect(await load('{}', {})).toEqual([]);
});

it.each([
  ['{ reviewplan() {} }', undefined],
  ['{ reviewPlan: null }', undefined],
  ['new (class { vaults = {}; reviewPlan() {} })()', undefined],
  ['{ reviewPlan() {} }', { extensions: 'extension.mjs' }],
  ['{ reviewPlan() {} }', 'extension.mjs'],
])('refuses %s under %j, whose veto would never run', async (exported, settings) => {
  await expect(load(exported, settings)).rejects.toMatchObject({ code: 'plugin-broken' });
});

it.each(['log', 'dir', 'dirxml'] as const)('redacts console.%s', (method) => {
  const terminal = fakeTerminal();
  const output = new Output(terminal, false);
  output.redactor.add('hunter2');
  onTestFinished(captureConsole(output));
  console[method]({ password: 'hunter2' });
  expect(terminal.stdout.text).toBe("{ password: '[redacted]' }\n");
});
