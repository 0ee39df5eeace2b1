import { execFileSync, spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { Sensitive } from '@k0sway/secrets';
import ssh2 from 'ssh2';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { createLab } from './support/lab.js';

const lab = createLab();
const { clientKey } = lab;
const [locked, rsa, ecdsa, authority] = [
  lab.key('ed25519', 'hush hush'),
  lab.key('rsa'),
  lab.key('ecdsa'),
  lab.key(),
];
const pkcs8 = lab.key('ecdsa', '', '-m', 'PKCS8');
const strangers = Array.from({ length: 4 }, () => lab.key().path);
const passphrase = new Sensitive('hush hush');
let port: number;

beforeAll(async () => {
  const authorized = [clientKey, locked, rsa, ecdsa, pkcs8].map((key) => key.public);
  ({ port } = await lab.sshd({
    authorized,
    config: ['MaxAuthTries 3', `TrustedUserCAKeys ${authority.path}.pub`],
  }));
});

/** sshd checks passwords against the machine's own users, so ssh2's server stands in. */
function passwordServer(method: 'password' | 'keyboard-interactive') {
  const server = new ssh2.Server({ hostKeys: [lab.hostKey.text] }, (peer) => {
    peer.on('error', () => undefined);
    peer.on('authentication', (attempt) => {
      const judge = (given?: string) =>
        given === "pa'ss $word" ? attempt.accept() : attempt.reject([method]);
      if (attempt.method !== method) judge();
      else if (attempt.method === 'password') judge(attempt.password);
      else attempt.prompt([{ prompt: 'Password: ', echo: false }], ([answer]) => judge(answer));
    });
    peer.on('session', (accept) =>
      accept().on('exec', (start, _reject, { command }) => {
        const [channel, child] = [start(), spawn('/bin/sh', ['-c', command])];
        channel.pipe(child.stdin);
        child.stdout.pipe(channel, { end: false });
        child.stderr.pipe(channel.stderr, { end: false });
        child.on('close', () => channel.end());
      }),
    );
  });
  return lab.listen((socket) => server.injectSocket(socket));
}

describe.each([
  ['node-ssh', {}],
  ['system ssh', { AddressFamily: 'inet' }],
])('%s', (name, options) => {
  const login = (more = {}) => lab.login('ssh', port, { options, ...more });

  test.each([
    ['an RSA key', { keyPath: rsa.path }],
    ['an ECDSA key', { keyPath: ecdsa.path }],
    ['an encrypted key', { keyPath: locked.path, passphrase }],
    ['an inline key', { keyPath: undefined, privateKey: new Sensitive(locked.text.trim()), passphrase }],
  ])('logs in with %s', async (_name, more) => {
    const client = lab.client();
    expect(await client.hello(login(more))).toBe('hello\n');
    expect(client.usedSystemSsh()).toBe(name === 'system ssh');
  });

  test('asks for a passphrase once', async () => {
    const askPassphrase = vi.fn(async () => passphrase);
    const client = lab.client({ askPassphrase });
    await Promise.all([1, 2].map(() => client.hello(login({ keyPath: locked.path }))));
    expect(askPassphrase.mock.calls).toEqual([[locked.path]]);
  });

  test('tries the named key before a crowded agent, and lets a public key choose from it', async () => {
    const client = lab.client({ env: { SSH_AUTH_SOCK: await lab.agent(...strangers, rsa.path) } });
    expect(await client.hello(login())).toBe('hello\n');
    expect(await client.hello(login({ keyPath: lab.write(lab.path(), rsa.public) }))).toBe('hello\n');
    await expect(client.hello(login({ keyPath: strangers[0] }))).rejects.toMatchObject({
      code: 'login-failed',
    });
  });

  test.each([
    ['a wrong key', { keyPath: strangers[0] }],
    ['a missing key', { keyPath: lab.path() }],
    ['a locked key', { keyPath: locked.path }],
    ['a wrong passphrase', { keyPath: locked.path, passphrase: new Sensitive('no') }],
  ])('refuses %s', async (_name, more) => {
    await expect(lab.client().hello(login(more))).rejects.toMatchObject({
      code: 'login-failed',
      message: expect.stringContaining(more.keyPath!),
    });
  });

  test.each(['password', 'keyboard-interactive'] as const)('logs in by %s', async (method) => {
    const server = await passwordServer(method);
    const hello = (password: string) =>
      lab.client().hello(login({ port: server.port, password: new Sensitive(password) }));
    expect(await hello("pa'ss $word")).toBe('hello\n');
    await expect(hello('wrong')).rejects.toMatchObject({ code: 'login-failed' });
  });
});

test('finds a key in the agent or in ~/.ssh when none is named', async () => {
  const connection = lab.login('ssh', port, { keyPath: undefined });
  expect(await lab.client({ env: { SSH_AUTH_SOCK: await lab.agent(ecdsa.path) } }).hello(connection)).toBe(
    'hello\n',
  );
  const client = lab.client({ env: { SSH_AUTH_SOCK: lab.path('dead-agent') } });
  client.write('id_rsa', rsa.text);
  expect(await client.hello(connection)).toBe('hello\n');
});

test('takes an encrypted key from the agent without asking', async () => {
  const key = lab.write(lab.path(), ecdsa.text);
  const askPassphrase = vi.fn();
  const client = lab.client({ env: { SSH_AUTH_SOCK: await lab.agent(key) }, askPassphrase });
  execFileSync('ssh-keygen', ['-p', '-a', '1', '-N', 'hush hush', '-f', key]);
  expect(await client.hello(lab.login('ssh', port, { keyPath: key }))).toBe('hello\n');
  expect(askPassphrase).not.toHaveBeenCalled();
});

test('hands certificates and PKCS #8 keys to system ssh', async () => {
  const key = lab.key();
  const { user } = lab.login('ssh', port);
  execFileSync('ssh-keygen', ['-q', '-s', authority.path, '-I', 'me', '-n', user, `${key.path}.pub`]);
  expect(await lab.client().hello(lab.login('ssh', port, { keyPath: key.path }))).toBe('hello\n');
  expect(await lab.client().hello(lab.login('ssh', port, { keyPath: pkcs8.path }))).toBe('hello\n');

  const client = lab.client({ env: { SSH_AUTH_SOCK: await lab.agent(key.path) } });
  rmSync(`${key.path}-cert.pub`);
  expect(await client.hello(lab.login('ssh', port, { keyPath: `${key.path}.pub` }))).toBe('hello\n');
});
