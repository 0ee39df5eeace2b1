import { networkInterfaces } from 'node:os';
import { beforeAll, describe, expect, test } from 'vitest';
import { createLab, REMOTE_KINDS, user } from './support/lab.js';

const lab = createLab();
const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some((item) => item?.address === '::1');
const everyHost = `Host *\n HostName 127.0.0.1\n User ${user}\n IdentityFile ${lab.clientKey.path}\n`;
let port: number;

beforeAll(async () => {
  ({ port } = await lab.sshd());
});

describe.each(REMOTE_KINDS)('%s', (type) => {
  const alias = (address: string) => ({ type, address, options: {}, multiplex: true });

  test('follows an alias through Include and two jumps', async () => {
    const [outer, inner] = await Promise.all([lab.sshd(), lab.sshd()]);
    const client = lab.client();
    const included = client.write(
      'conf.d/a',
      `Host node-?\n Port=${port}\n ProxyJump gate,127.0.0.1:${inner.port}\n`,
    );
    client.write('config', `Include ${included.slice(0, -1)}*\nHost gate\n Port ${outer.port}\n${everyHost}`);
    expect(await Promise.all(['node-1', 'node-2'].map((name) => client.hello(alias(name))))).toEqual([
      'hello\n',
      'hello\n',
    ]);
    expect([outer.count('Accepted publickey'), inner.count('Accepted publickey')]).toEqual([1, 1]);
    expect(client.usedSystemSsh()).toBe(type === 'openssh');
  });

  test('runs a ProxyCommand, and quotes one that fails', async () => {
    const client = lab.client();
    const script = lab.write(
      lab.path(),
      'process.stdin.pipe(require("net").connect(+process.argv[3], process.argv[2])).pipe(process.stdout)',
    );
    const ProxyCommand = `${process.execPath} ${script} %h %p`;
    expect(await client.hello(lab.login(type, port, { options: { ProxyCommand } }))).toBe('hello\n');
    await expect(
      client.hello(lab.login(type, port, { options: { ProxyCommand: 'sh -c "echo token expired >&2"' } })),
    ).rejects.toMatchObject({ code: 'unreachable', message: expect.stringContaining('token expired') });
  });

  test('minds case in a Host line, and not in a Match line', async () => {
    const client = lab.client();
    const wrong = await lab.freePort();
    client.write('config', `Host NODE\n Port ${wrong}\nMatch originalhost NODE\n Port ${port}\n${everyHost}`);
    expect(await client.hello(alias('node'))).toBe('hello\n');
  });

  test('leaves Match exec to system ssh', async () => {
    const client = lab.client();
    client.write('config', `Match exec true\n Port ${port}\n${everyHost}`);
    expect(await client.hello(alias('node'))).toBe('hello\n');
  });

  test.skipIf(!hasIpv6)('reaches an IPv6 address', async () => {
    const server = await lab.sshd({ address: '::1' });
    expect(await lab.client().hello(lab.login(type, server.port, { address: '::1' }))).toBe('hello\n');
  });

  test.each([
    [{ address: '-oProxyCommand=true' }, 'not a valid SSH address'],
    [{ user: 'a;b' }, 'not a valid SSH user'],
    [{ options: { Compresion: 'yes' } }, 'compresion'],
    [{ options: { Compression: 'yes\nPort 1' } }, 'compression'],
    [{ options: { ConnectTimeout: 'soon' } }, 'time'],
  ])('refuses %j', async (more, text) => {
    await expect(lab.client().hello(lab.login(type, port, more))).rejects.toMatchObject({
      code: 'invalid-connection',
      kind: 'usage',
      message: expect.stringContaining(text),
    });
  });

  test('refuses a jump host that needs itself', async () => {
    const client = lab.client();
    client.write('config', `${everyHost} Port ${port}\n ProxyJump gate\n`);
    await expect(client.hello(alias('node'))).rejects.toMatchObject({ code: 'invalid-connection' });
  });
});

describe.each([{}, { AddressFamily: 'inet' }])('bastions, with the options %j', (options) => {
  test('nest, and are logged in to once', async () => {
    const [outer, inner] = await Promise.all([lab.sshd(), lab.sshd()]);
    const client = lab.client();
    const bastion = () => lab.login('ssh', inner.port, { bastion: lab.login('ssh', outer.port) });
    const hosts = Array.from({ length: 6 }, () => lab.login('ssh', port, { options, bastion: bastion() }));
    expect(await Promise.all(hosts.map(client.hello))).toEqual(hosts.map(() => 'hello\n'));
    expect([outer.count('Accepted publickey'), inner.count('Accepted publickey')]).toEqual([1, 1]);
  });

  test('say why they cannot reach a host', async () => {
    const closed = await lab.sshd({ config: ['AllowTcpForwarding no'] });
    const through = (bastionPort: number, hostPort: number) =>
      lab.client().hello(lab.login('ssh', hostPort, { options, bastion: lab.login('ssh', bastionPort) }));
    const failure = { code: 'unreachable', message: expect.stringMatching(/forwarding|refused/) };
    await expect(through(closed.port, port)).rejects.toMatchObject(failure);
    await expect(through(port, await lab.freePort())).rejects.toMatchObject(failure);
  });
});

test.each([
  ['Ciphers -aes128-*\nKexAlgorithms -diffie-hellman-*\nSendEnv LANG', false],
  ['KexAlgorithms sntrup761x25519-sha512@openssh.com', true],
  ['HostKeyAlgorithms +ssh-rsa', true],
])('the system-wide settings %j need system ssh: %s', async (text, expected) => {
  const client = lab.client();
  client.write('system', text);
  expect(await client.hello(lab.login('ssh', port))).toBe('hello\n');
  expect(client.usedSystemSsh()).toBe(expected);
});

test('openssh takes a config file and works without multiplexing', async () => {
  const server = await lab.sshd();
  const client = lab.client();
  const configPath = lab.write(lab.path(), `${everyHost} Port ${server.port}\n`, 0o664);
  expect(
    await client.hello({ type: 'openssh', address: 'node', configPath, multiplex: false, options: {} }),
  ).toBe('hello\n');
  expect(client.events).toContainEqual(expect.objectContaining({ type: 'host-key-recorded' }));
  await expect(
    client.hello(lab.login('openssh', port, { multiplex: false, keyPath: lab.key().path })),
  ).rejects.toMatchObject({ code: 'login-failed' });
});
