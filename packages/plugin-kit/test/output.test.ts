import { describe, expect, it } from 'vitest';
import { Output, toned } from '../src/index.js';
import { fakeTerminal, printed } from './support.js';

describe('Output', () => {
  it('redacts and neutralises on every path', () => {
    const terminal = fakeTerminal();
    const output = new Output(terminal, false);
    output.isDebug = true;
    output.redactor.add('hunter2');
    const text = 'hunter2\x1b[2J\x9b';
    output.print([text, toned('red', text), { head: ['a'], rows: [[text]] }]);
    output.warn(text);
    output.debug(text);
    output.json({ text });
    const all = terminal.stdout.text + terminal.stderr.text;
    expect(all.split('[redacted]\\u001b[2J\\u009b')).toHaveLength(7);
  });

  it.each([
    [{ isTTY: true }, '\x1b[31mno\x1b[39m\n'],
    [{ isTTY: true, env: { NO_COLOR: '1' } }, 'no\n'],
    [{ isTTY: true, env: { TERM: 'dumb' } }, 'no\n'],
    [{ isTTY: false }, 'no\n'],
  ])('colours only where it may: %j', (shape, expected) => {
    const terminal = fakeTerminal(shape);
    new Output(terminal, false).print([toned('red', 'no')]);
    expect(terminal.stdout.text).toBe(expected);
  });

  it('aligns a table, one row to a line', () => {
    const rows = [
      ['controller-1', toned('green', 'up'), ''],
      ['w', 'a\nb', 'note'],
    ];
    expect(printed([{ head: ['host', 'state', 'more'], rows }])).toBe(
      'HOST          STATE  MORE\ncontroller-1  up\nw             a b    note\n',
    );
  });
});

it('turns a table that is too wide for the terminal into lists', () => {
  const table = {
    head: ['host', 'version', 'stacks', 'node'],
    rows: [['controller-1', 'v1.34.3+k0s.0', '-', 'Ready']],
  };
  const shown = (shape: object) => {
    const terminal = fakeTerminal({ ...shape, env: { NO_COLOR: '1' } });
    new Output(terminal, false).print([table]);
    return terminal.stdout.text;
  };
  expect(shown({ isTTY: true, columns: 30 })).toBe('controller-1\n  version: v1.34.3+k0s.0\n  node: Ready\n');
  expect(shown({ isTTY: true, columns: 80 })).toMatch(/^HOST +VERSION/);
  expect(shown({ isTTY: false, columns: 30 })).toMatch(/^HOST +VERSION/);
});
