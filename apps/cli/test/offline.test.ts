import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { Sensitive } from '@k0sway/secrets';
import { beforeEach, expect, it } from 'vitest';
import { completionScript } from '../src/completion.js';
import { editInEditor } from '../src/editor.js';
import { enterScratch, k0sway } from './support.js';

beforeEach(enterScratch);

it('starts a file that validates', async () => {
  writeFileSync(
    'k0sway.yaml',
    (await k0sway('init', ['-n', 'prod'], '127.0.0.1:1\nops@127.0.0.1:2\n')).stdout,
  );
  expect(JSON.parse((await k0sway('validate', ['--json'])).stdout)).toMatchObject({
    name: 'prod',
    hosts: ['127.0.0.1:1', '127.0.0.1:2'],
  });
});

it('reports a bad file with exit 2, as JSON', async () => {
  const { exit, stdout } = await k0sway(
    'validate',
    ['-c', '-', '--json'],
    'apiVersion: k0sway/v1\nkind: Cluster\nspce: {}',
  );
  expect([exit, JSON.parse(stdout).error.code]).toEqual([2, 'invalid-config']);
});

it('renders a secret from the vault into the private file alone', async () => {
  writeFileSync(
    'k0sway.yaml',
    `apiVersion: k0sway/v1
kind: Cluster
spec:
  hosts: [{ role: controller, ssh: { address: 127.0.0.1, port: 1 } }]
  k0s: { config: { spec: { storage: { type: kine, kine: { dataSource: { vault: db } } } } } }`,
  );
  expect((await k0sway('vault:set', ['db'], 'sqlite://hunter2\n')).exit).toBe(0);
  const runs = [await k0sway('render'), await k0sway('render', ['--out', 'out', '--json', '--debug'])];
  expect(runs[0]!.stdout).toContain('[redacted]');
  expect(JSON.stringify(runs)).not.toContain('hunter2');
  const [{ path }] = JSON.parse(runs[1]!.stdout).configs;
  expect(readFileSync(path, 'utf8')).toContain('sqlite://hunter2');
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

it('refuses a secret on the command line without repeating it', async () => {
  const { exit, stderr } = await k0sway('vault:set', ['db', 'hunter2']);
  expect([exit, stderr.includes('hunter2')]).toEqual([2, false]);
});

it.each([
  ['k0sway va', 'vault validate'],
  ['k0sway vault s', 'set'],
  ['k0sway vault set key --c', '--config'],
  ['k0sway validate fi', ''],
])('completes "%s" in bash', (line, expected) => {
  const flags = { config: { name: 'config', type: 'option' as const } };
  const script = completionScript(
    'bash',
    ['vault:set', 'validate'].map((id) => ({ id, flags, hidden: false })),
  );
  const probe = `COMP_WORDS=(${line}); COMP_CWORD=${line.split(' ').length - 1}; _k0sway; echo -n "\${COMPREPLY[*]}"`;
  expect(execFileSync('bash', ['-c', `${script}\n${probe}`], { encoding: 'utf8' })).toBe(expected);
});

it("takes the editor's text, unless the editor fails", async () => {
  const edit = (EDITOR: string) => editInEditor(new Sensitive('old'), { PATH: process.env.PATH, EDITOR });
  expect((await edit('printf new >')).reveal()).toBe('new');
  await expect(edit('false')).rejects.toMatchObject({ code: 'editor-failed' });
});
