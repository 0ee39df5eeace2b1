import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { PassThrough } from 'node:stream';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Transport } from '../src/index.js';
import { stopMaster } from '../src/system-ssh/master.js';
import { command, createLab, REMOTE_KINDS } from './support/lab.js';

const lab = createLab();
let port: number;

beforeAll(async () => {
  ({ port } = await lab.sshd({ config: ['RekeyLimit 256K'] }));
});

async function hold(transport: Transport, more = {}) {
  const stdout = new PassThrough();
  const ended = transport
    .run(command('echo; cat; sleep 1', { stdin: new PassThrough(), stdout, ...more }))
    .catch((error) => error);
  await once(stdout, 'data');
  return { ended };
}

describe.each(REMOTE_KINDS)('%s', (kind) => {
  test('works beside a lock, and after an abort, with MaxSessions 1', async () => {
    const server = await lab.sshd({ config: ['MaxSessions 1'] });
    const transport = lab.client().open(lab.login(kind, server.port));
    const controller = new AbortController();
    await hold(transport, { signal: controller.signal });
    const hello = async () => (await transport.run(command('echo hello'))).stdout;
    expect(await Promise.all(Array.from({ length: 10 }, hello))).toEqual(Array(10).fill('hello\n'));
    controller.abort();
    for (let round = 0; round < 3; round++) expect(await hello()).toBe('hello\n');
  });

  test.each([2, 3])('works beside a lock with MaxSessions %i', async (sessions) => {
    const server = await lab.sshd({ config: [`MaxSessions ${sessions}`] });
    const transport = lab.client().open(lab.login(kind, server.port));
    await hold(transport);
    const hello = async () => (await transport.run(command('echo hello'))).stdout;
    for (let round = 0; round < 3; round++)
      expect(await Promise.all([hello(), hello(), hello()])).toEqual(Array(3).fill('hello\n'));
  });

  test('starts several commands at once with MaxSessions 1', async () => {
    const server = await lab.sshd({ config: ['MaxSessions 1'] });
    const transport = lab.client().open(lab.login(kind, server.port));
    const results = await Promise.all([1, 2, 3].map((code) => transport.run(command(`exit ${code}`))));
    expect(results.map(({ exitCode }) => exitCode)).toEqual([1, 2, 3]);
  });

  test('fails with MaxSessions 0', async () => {
    const server = await lab.sshd({ config: ['MaxSessions 0'] });
    await expect(lab.client().hello(lab.login(kind, server.port))).rejects.toMatchObject({
      code: 'login-failed',
    });
  });

  test('logs in many times under a low MaxStartups', async () => {
    const server = await lab.sshd({ config: ['MaxStartups 2'] });
    const client = lab.client();
    const hellos = Array.from({ length: 8 }, () => client.hello(lab.login(kind, server.port)));
    expect(await Promise.all(hellos)).toEqual(Array(8).fill('hello\n'));
  });

  test('retries a close before the handshake', async () => {
    const relay = await lab.relay(port, 2);
    expect(await lab.client().hello(lab.login(kind, relay.port))).toBe('hello\n');
  });

  test('sends a large file across many key changes', async () => {
    const data = randomBytes(12_000_000);
    const { stdout } = await lab
      .client()
      .open(lab.login(kind, port))
      .run(command('sha256sum', { stdin: data }));
    expect(stdout).toContain(createHash('sha256').update(data).digest('hex'));
  });

  test.each(['reset', 'freeze'] as const)(
    'rejects pending work after a %s, then reconnects',
    async (fault) => {
      const relay = await lab.relay(port);
      const options = { ServerAliveInterval: '1', ServerAliveCountMax: '1' };
      const transport = lab.client().open(lab.login(kind, relay.port, { options }));
      const { ended } = await hold(transport);
      relay[fault]();
      expect(await ended).toMatchObject({ code: 'connection-lost' });
      expect(await transport.run(command('true'))).toMatchObject({ exitCode: 0 });
    },
  );

  test('reconnects through a bastion that dropped', async () => {
    const relay = await lab.relay(port);
    const options = kind === 'ssh' ? {} : { AddressFamily: 'inet' };
    const transport = lab
      .client()
      .open(lab.login('ssh', port, { options, bastion: lab.login('ssh', relay.port) }));
    const { ended } = await hold(transport);
    relay.reset();
    expect(await ended).toMatchObject({ code: 'connection-lost' });
    expect(await transport.run(command('true'))).toMatchObject({ exitCode: 0 });
  });

  test('names a refused port and a silent host', async () => {
    const client = lab.client();
    await expect(client.hello(lab.login(kind, await lab.freePort()))).rejects.toMatchObject({
      code: 'unreachable',
      message: expect.stringMatching(/refused/i),
    });
    const silent = await lab.listen(() => undefined);
    await expect(
      client.hello(lab.login(kind, silent.port, { options: { ConnectTimeout: '1' } })),
    ).rejects.toMatchObject({ code: 'unreachable' });
  });

  test('hangs up when closed during a login', async () => {
    const silent = await lab.listen((socket) => socket.resume());
    const client = lab.client();
    const ended = client
      .hello(lab.login(kind, silent.port, { options: { ConnectTimeout: '10m' } }))
      .catch((error) => error);
    await expect.poll(() => silent.sockets.size, { timeout: 20_000 }).toBe(1);
    const hungUp = once([...silent.sockets][0]!, 'close');
    await client.close();
    await hungUp;
    expect(await ended).toMatchObject({ code: 'connection-lost' });
  });
});

test('gives up on a master connection that has hung', async () => {
  const socket = lab.path('master');
  let callers = 0;
  const silent = createServer(() => callers++);
  await once(silent.listen(socket), 'listening');
  onTestFinished(() => void silent.close());
  await stopMaster(socket, { PATH: process.env.PATH });
  expect(callers).toBeGreaterThan(0);
});

test('carries on when the shells that wait for the next commands have been ended', async () => {
  const transport = lab.client().open(lab.login('ssh', port));
  const run = async (script: string) => (await transport.run(command(script, { privileged: false }))).stdout;
  await run('true');
  // Our loader's siblings are the spares of this one connection.
  const endSpares = `sshd=$(ps -o ppid= -p $PPID)
    spares() { pgrep -P $sshd | grep -vx $PPID; }
    until [ "$(spares | wc -l)" = 2 ]; do sleep 0.05; done
    kill $(spares) && echo ended
    while spares >/dev/null; do sleep 0.05; done; sleep 0.2`;
  expect(await run(endSpares)).toBe('ended\n');
  expect([await run('echo 1'), await run('echo 2'), await run('echo 3')]).toEqual(['1\n', '2\n', '3\n']);
});
