import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { K0swayError } from '@k0sway/secrets';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { K0swayCommand, Output } from '../src/index.js';
import { fakeTerminal } from './support.js';

type Body = (command: Pick<Probe, 'signal' | 'output' | 'confirm' | 'answerNo' | 'log'>) => unknown;
type Probe = Record<'confirm' | 'answerNo' | 'log', (...args: unknown[]) => unknown> & {
  signal: AbortSignal;
  output: Output;
};

async function run(argv: string[], body: Body, terminal = fakeTerminal()) {
  class Example extends K0swayCommand {
    protected override readonly output = new Output(terminal, this.jsonEnabled());
    async run() {
      await body(this as unknown as Probe);
      return { done: true };
    }
  }
  await Example.run(argv, fileURLToPath(new URL('..', import.meta.url)));
  return { exit: process.exitCode ?? 0, stdout: terminal.stdout.text, stderr: terminal.stderr.text };
}

const pressCtrlC = () => process.listeners('SIGINT').at(-1)!('SIGINT');

afterEach(() => {
  process.exitCode = undefined;
  vi.restoreAllMocks();
});

describe('K0swayCommand', () => {
  it('prints text, or one JSON document', async () => {
    const body: Body = (command) => command.log('hello');
    expect(await run([], body)).toEqual({ exit: 0, stdout: 'hello\n', stderr: '' });
    expect(JSON.parse((await run(['--json'], body)).stdout)).toEqual({ done: true });
  });

  it.each([
    ['failed', 1],
    ['usage', 2],
    ['refused', 4],
    ['interrupted', 130],
  ] as const)('exits from a %s error with %i', async (kind, exit) => {
    const result = await run(['--json', '--debug'], ({ output }) => {
      output.redactor.add('hunter2');
      throw new K0swayError('some-code', 'saw hunter2', { kind, cause: new Error('hunter2') });
    });
    expect(result.exit).toBe(exit);
    expect(JSON.parse(result.stdout)).toEqual({ error: { code: 'some-code', message: 'saw [redacted]' } });
    expect(result.stderr).toContain('Error: [redacted]');
  });

  it('names the host and the next thing to do', async () => {
    const error = new K0swayError('x', 'Disk full.', { host: 'w1', hint: 'Free some space.' });
    expect((await run([], () => Promise.reject(error))).stderr).toBe(
      'Error: w1: Disk full.\nNext: Free some space.\n',
    );
  });

  it.each([['--nope'], ['--timeout=soon'], ['surplus']])(
    'reports %s as bad usage, in JSON',
    async (argument) => {
      const { exit, stdout } = await run([argument, '--json'], () => {});
      expect([exit, JSON.parse(stdout).error.code]).toEqual([2, 'usage']);
    },
  );

  it('exits with 3 when the answer is no', async () => {
    expect((await run([], (command) => command.answerNo())).exit).toBe(3);
  });

  it('fails when --timeout passes', async () => {
    const { exit, stdout } = await run(['--json', '--timeout=1ms'], async ({ signal }) => {
      await once(signal, 'abort');
      throw new K0swayError('interrupted', 'Stopped before w1.', { kind: 'interrupted' });
    });
    expect(exit).toBe(1);
    expect(JSON.parse(stdout).error).toMatchObject({
      code: 'timeout',
      message: 'Timed out after 0.001s. Stopped before w1.',
    });
  });

  it('aborts on Ctrl-C, ignores its echo, and quits on the second', async () => {
    const exit = vi.spyOn(process, 'exit').mockReturnValue(undefined as never);
    const now = vi.spyOn(performance, 'now').mockReturnValue(0);
    const quits: unknown[] = [];
    const result = await run([], ({ signal }) => {
      pressCtrlC();
      pressCtrlC();
      quits.push(exit.mock.calls.length);
      now.mockReturnValue(1000);
      pressCtrlC();
      signal.throwIfAborted();
    });
    expect([result.exit, quits, exit.mock.calls]).toEqual([130, [0], [[130]]]);
  });

  it.each([
    [[], false, 0],
    [[], true, 4],
    [['--yes'], true, 0],
  ])('with no terminal, %j and destructive: %s exits with %i', async (argv, destructive, exit) => {
    expect((await run(argv, (command) => command.confirm('Go?', { destructive }))).exit).toBe(exit);
  });

  it.each([
    ['y\n', 0],
    ['YES\n', 0],
    ['\n', 4],
    ['yep\n', 4],
    ['', 4],
  ])('on a terminal, the answer %j exits with %i', async (answer, exit) => {
    const terminal = fakeTerminal({ isTTY: true });
    terminal.stdin.end(answer);
    const result = await run([], (command) => command.confirm('Go?'), terminal);
    expect(result).toMatchObject({ exit, stderr: expect.stringContaining('Go? [y/N] ') });
  });
});
