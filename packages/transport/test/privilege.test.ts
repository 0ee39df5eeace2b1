import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { Sensitive } from '@k0sway/secrets';
import { describe, expect, test } from 'vitest';
import { buildRequest, SHELL } from '../src/shell/request.js';
import { command, createLab, findProgram, REMOTE_KINDS } from './support/lab.js';
import { fakePrograms } from './support/privilege.js';

const lab = createLab();
const whoAndInput = command('echo "${BY-root}"; cat', { privileged: true, stdin: 'input' });

function runLocally(programs: Parameters<typeof fakePrograms>[1], password?: string) {
  const sudoPassword = password === undefined ? undefined : new Sensitive(password);
  return lab
    .client({ env: { PATH: fakePrograms(lab, programs) } })
    .open({ type: 'local', sudoPassword })
    .run(whoAndInput);
}

test.each([
  ['root', { uid: 0, sudo: {} }, undefined],
  ['root', { uid: 0 }, 'exit 9'],
  ['sudo', { sudo: {} }, undefined],
  ['sudo', { sudo: {} }, 'exit 9'],
  ['sudo', { sudo: { password: ` it's $(a) \\n` } }, ` it's $(a) \\n`],
  ['doas', { sudo: { allowed: false }, doas: {} }, undefined],
])('runs through %s given %j and the password %j', async (by, programs, password) => {
  expect(await runLocally(programs, password)).toEqual({ exitCode: 0, stdout: `${by}\ninput`, stderr: '' });
});

test.each([
  [{ sudo: { password: 'right' }, doas: { allowed: false } }, undefined, 'a password is required'],
  [{ sudo: { password: 'right' } }, 'wrong', '1 incorrect password attempt'],
])('names the cause given %j', async (programs, password, cause) => {
  await expect(runLocally(programs, password)).rejects.toMatchObject({
    code: 'no-privilege',
    message: expect.stringContaining(cause),
  });
});

test.skipIf(findProgram('sudo') ?? findProgram('doas'))('says when there is no way to root', async () => {
  await expect(runLocally({})).rejects.toThrow('neither sudo nor doas is installed');
});

test('tries a wrong sudo password only once, to avoid a lockout', async () => {
  const PATH = fakePrograms(lab, { sudo: { password: 'right' } });
  const transport = lab
    .client({ env: { PATH } })
    .open({ type: 'local', sudoPassword: new Sensitive('wrong') });
  await expect(transport.run(whoAndInput)).rejects.toMatchObject({ code: 'no-privilege' });
  await expect(transport.run(whoAndInput)).rejects.toMatchObject({ code: 'no-privilege' });
  expect(readFileSync(`${PATH}/sudo.log`, 'utf8')).toBe('-S\n');
});

describe.each(REMOTE_KINDS)('%s', (kind) => {
  test('spends one login, and one session without a terminal per command, beside its spares', async () => {
    const server = await lab.sshd({ env: { PATH: fakePrograms(lab, { sudo: {} }) } });
    const transport = lab.client().open(lab.login(kind, server.port));
    await transport.run(whoAndInput);
    expect((await transport.run(whoAndInput)).stdout).toBe('sudo\ninput');
    await expect.poll(() => server.count('Starting session: command for')).toBe(kind === 'ssh' ? 4 : 2);
    expect(server.count('Accepted publickey')).toBe(1);
  });

  test('explains requiretty on a host that gives no terminal', async () => {
    const { port } = await lab.sshd({
      config: ['PermitTTY no'],
      env: { PATH: fakePrograms(lab, { sudo: { requireTty: true } }) },
    });
    await expect(lab.client().open(lab.login(kind, port)).run(whoAndInput)).rejects.toMatchObject({
      code: 'no-privilege',
      message: expect.stringContaining('requires a terminal'),
    });
  });

  test('quotes a forced command, without its control codes or our request', async () => {
    const { port } = await lab.sshd({
      config: [String.raw`ForceCommand printf '\033[2JPlease login as "ubuntu"\a'; cat`],
    });
    const run = lab
      .client()
      .open(lab.login(kind, port))
      .run(command(':', { variables: { token: 'secret' } }));
    await expect(run).rejects.toMatchObject({
      code: 'login-failed',
      message: expect.stringMatching(/runs no commands: Please login as "ubuntu" ?$/),
    });
  });
});

test.for(['dash', 'bash', 'zsh', 'fish', 'tcsh', 'busybox'])(
  'the command line survives %s',
  (name, { skip }) => {
    const shell = findProgram(name) ?? skip();
    const args = [...(name === 'busybox' ? ['sh'] : []), '-c', `exec ${SHELL}`];
    const request = buildRequest(command('cat'));
    const output = execFileSync(shell, args, {
      input: `${request.text}input`,
      env: { HOME: lab.path() },
      stdio: 'pipe',
    });
    expect(String(output)).toBe(`${request.started}input`);
  },
);

test('never runs a script that was cut short', () => {
  const file = lab.path();
  const { text } = buildRequest(command(`touch ${file}\necho more`));
  for (const missing of [1, 27, 36]) spawnSync('/bin/sh', ['-c', SHELL], { input: text.slice(0, -missing) });
  expect(existsSync(file)).toBe(false);
  spawnSync('/bin/sh', ['-c', SHELL], { input: text });
  expect(existsSync(file)).toBe(true);
});
