import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream, existsSync } from 'node:fs';
import { PassThrough, Readable, Writable } from 'node:stream';
import { Sensitive } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import type { Connection, Transport } from '../src/index.js';
import { command, createLab } from './support/lab.js';
import { fakePrograms } from './support/privilege.js';

const lab = createLab();
const sha256 = (data: Buffer) => createHash('sha256').update(data).digest('hex');
const noisyShell = 'ForceCommand echo motd; printf warning >&2; eval "$SSH_ORIGINAL_COMMAND"';
let port: number;
let terminalPort: number;

beforeAll(async () => {
  ({ port } = await lab.sshd({
    config: [noisyShell, 'DisableForwarding yes', `Banner ${lab.write(lab.path(), 'Welcome\n')}`],
  }));
  const PATH = fakePrograms(lab, { sudo: { requireTty: true, password: 'open sesame' } });
  ({ port: terminalPort } = await lab.sshd({ config: [noisyShell], env: { PATH } }));
});

const sudoPassword = new Sensitive('open sesame');
const variants: [string, () => Connection, boolean][] = [
  ['node-ssh', () => lab.login('ssh', port), false],
  ['system ssh', () => lab.login('openssh', port), false],
  ['local', () => ({ type: 'local' }), false],
  ['node-ssh on a terminal', () => lab.login('ssh', terminalPort, { sudoPassword }), true],
  ['system ssh on a terminal', () => lab.login('openssh', terminalPort, { sudoPassword }), true],
];

describe.each(variants)('%s', (_name, connection, privileged) => {
  let client: ReturnType<typeof lab.client>;
  let transport: Transport;
  const run = (script: string, more = {}) => transport.run(command(script, { privileged, ...more }));
  beforeEach(() => {
    client = lab.client();
    transport = client.open(connection());
  });

  /** A command that has started, and lasts until its input ends. */
  async function hold(more = {}) {
    const [stdin, stdout] = [new PassThrough(), new PassThrough()];
    const result = run('echo held; cat', { stdin, stdout, ...more });
    await Promise.race([once(stdout, 'data'), result]);
    return { stdin, stdout, result };
  }

  test('gives the exit code and exactly the output of the script', async () => {
    expect(await run(String.raw`printf ' é\n\n'; printf 'oh\n' >&2; exit 3`)).toEqual({
      exitCode: 3,
      stdout: ' é\n\n',
      stderr: 'oh\n',
    });
    expect(await run('')).toEqual({ exitCode: 0, stdout: '', stderr: '' });
    expect(await run('exit 255')).toMatchObject({ exitCode: 255 });
    expect(await run('kill -9 $$')).toMatchObject({ exitCode: 137 });
    expect(await run('if')).toMatchObject({ exitCode: 2 });
    expect((await run('echo "$# $LC_ALL $PATH"')).stdout).toMatch(
      /^0 C .*:\/usr\/local\/sbin:\/usr\/local\/bin:\/usr\/sbin:/,
    );
  });

  test('keeps variables as data, and out of the environment, process list and events', async () => {
    const texts = await fc.sample(
      fc.string({ unit: fc.constantFrom(...'\'"\\$`!\n\r\t *~#;é😀\x01\x7fa-') }),
      {
        seed: 1,
        numRuns: 200,
      },
    );
    texts.push("x'y".repeat(350_000));
    const variables = Object.fromEntries(texts.map((text, index) => [`v${index}`, text]));
    const { stdout } = await run(texts.map((_, index) => String.raw`printf '%s\0' "$v${index}"`).join('\n'), {
      variables,
    });
    expect(stdout.split('\0')).toEqual([...texts, '']);

    const secret = new Sensitive(randomBytes(8).toString('hex'));
    const seen = await run('env; ps -A -ww -o args', { variables: { HOME: secret }, stdin: secret });
    expect(seen.stdout).toContain('k0sway_line');
    expect(seen.stdout + JSON.stringify(client.events)).not.toContain(secret.reveal());
    expect(seen.stdout).not.toMatch(/^\S*(sh|sudo) .*open sesame/m);
  });

  test('passes every byte in both directions', async () => {
    const data = Buffer.concat([Buffer.from('\n~.\x03\x04\r\n'), randomBytes(6_000_000)]);
    for (const stdin of [data, Readable.from([data.subarray(0, 5), data.subarray(5)])]) {
      const hash = createHash('sha256');
      const stdout = new Writable({
        write: (chunk, _, done) => void (hash.update(chunk), setImmediate(done)),
      });
      expect(await run('cat', { stdin, stdout })).toEqual({ exitCode: 0, stdout: '', stderr: '' });
      expect(hash.digest('hex')).toBe(sha256(data));
      expect(stdout.writableEnded).toBe(false);
    }
  });

  test('gives the result of a script that leaves endless input unread', async () => {
    let sent = 0;
    const stdin = new Readable({ read: () => void (stdin.push(Buffer.alloc(65_536)), (sent += 65_536)) });
    expect(await run('sleep 0.2; echo done; exit 4', { stdin })).toMatchObject({
      exitCode: 4,
      stdout: 'done\n',
    });
    expect(sent).toBeLessThan(32 * 2 ** 20);
    expect(stdin.destroyed).toBe(true);
  });

  test('rejects when a stream fails', async () => {
    const error = new Error('disk gone');
    const { stdin, result } = await hold();
    stdin.destroy(error);
    await expect(result).rejects.toBe(error);
    await expect(run('cat', { stdin: new PassThrough().destroy(error) })).rejects.toBe(error);
    await expect(run('yes', { stdout: createWriteStream('/dev/full') })).rejects.toMatchObject({
      code: 'ENOSPC',
    });
  });

  test('runs commands beside a long conversation', async () => {
    const { stdin, stdout, result } = await hold();
    const numbers = Array.from({ length: 14 }, (_, index) => `${index}\n`);
    const results = await Promise.all(numbers.map((number) => run(`echo ${number}`)));
    expect(results.map((item) => item.stdout)).toEqual(numbers);
    stdin.write('beat\n');
    expect(String(await once(stdout, 'data'))).toBe('beat\n');
    stdin.end();
    expect(await result).toMatchObject({ exitCode: 0 });
  });

  test('ends a command on timeout, abort and close', async () => {
    await expect(run('cat', { stdin: new PassThrough(), timeoutMs: 100 })).rejects.toMatchObject({
      code: 'command-timeout',
    });

    const controller = new AbortController();
    const aborted = await hold({ signal: controller.signal });
    controller.abort('enough');
    await expect(aborted.result).rejects.toBe('enough');
    const file = lab.path();
    await expect(run(`touch ${file}`, { signal: controller.signal })).rejects.toBe('enough');

    const closed = expect((await hold({ timeoutMs: Infinity })).result).rejects.toMatchObject({
      code: 'connection-lost',
    });
    await transport.close();
    await closed;
    await expect(run(`touch ${file}`)).rejects.toMatchObject({ code: 'connection-lost' });
    expect(existsSync(file)).toBe(false);
  });
});

test.each([
  ['a bad variable name', { variables: { 'a;b': '' } }],
  ['a NUL character', { variables: { a: '\0' } }],
  ['more than 16 MB of variables', { variables: { a: 'x'.repeat(2 ** 24) } }],
])('refuses %s', async (_name, more) => {
  await expect(lab.client().open({ type: 'local' }).run(command(':', more))).rejects.toMatchObject({
    code: 'invalid-command',
  });
});

test('bounds captured output', async () => {
  await expect(lab.client().open({ type: 'local' }).run(command('cat /dev/zero'))).rejects.toMatchObject({
    code: 'output-too-large',
  });
});
