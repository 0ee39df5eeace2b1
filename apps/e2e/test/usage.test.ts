import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { CLI } from '../support/environment.js';

function k0sway(line: string) {
  const env = { HOME: join(tmpdir(), 'k0sway-no-home') };
  return execa(process.execPath, [CLI, ...line.split(' ')], { env, extendEnv: false, reject: false });
}

it.each([
  ['aply', 'did you mean "apply"?'],
  ['sandbox upp', 'did you mean "sandbox up"?'],
  ['plugins instal', 'did you mean "plugins install"?'],
  ['plan --markdwn', 'did you mean "--markdown"?'],
  ['validate prod.yaml', 'Name a file with -c.'],
  ['-c prod.yaml apply', 'The command comes first'],
  ['kubectl get pods -A', 'after --'],
  ['logs', /Its name or address\[:port\]\.\nNext: `k0sway status` lists the hosts/],
  ['plugins install ./absent.tgz', 'There is no file or folder ./absent.tgz'],
])('says what is wrong with `k0sway %s`', async (line, said) => {
  const { exitCode, stderr } = await k0sway(line);
  expect(stderr).toMatch(said);
  expect(exitCode).toBe(2);
});

it.each([
  ['-v', 'k0sway/'],
  ['help plan', '--markdown'],
  ['completion fish', 'complete -c k0sway'],
])('answers `k0sway %s`', async (line, said) => {
  expect(await k0sway(line)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(said) });
});
