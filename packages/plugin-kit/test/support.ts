import { PassThrough, Writable } from 'node:stream';
import { Output, type Terminal } from '../src/index.js';

function screen(shape: object) {
  const stream = new Writable({
    write(chunk, _encoding, done) {
      recorded.text += chunk;
      done();
    },
  });
  const recorded = Object.assign(stream, shape, { text: '' });
  return recorded;
}

export function fakeTerminal({ isTTY = false, columns = 80, rows = 24, env = {} } = {}) {
  return {
    stdin: Object.assign(new PassThrough(), { isTTY }),
    stdout: screen({ isTTY, columns, rows }),
    stderr: screen({ isTTY, columns, rows }),
    env,
  } satisfies Terminal;
}

export function printed(blocks: Parameters<Output['print']>[0]) {
  const terminal = fakeTerminal();
  new Output(terminal, false).print(blocks);
  return terminal.stdout.text;
}
