import { PassThrough, Readable, Writable } from 'node:stream';
import { noTerminal } from '../errors.js';
import type { Shell } from './link.js';
import { LOADER, newMarker, readExactly, SET_ENVIRONMENT, SHELL, TAG } from './request.js';
import { Scanner } from './scanner.js';

const READY = 'k0sway-terminal-ready';

// Not `cat`: that of busybox keeps the pipe locked while it waits for the terminal.
const COPY = 'dd bs=65536 2>/dev/null';

/** The loader reads from a pipe, because bash reads ahead on a terminal. */
export const TERMINAL_COMMAND_LINE = `exec /bin/sh -c '${SET_ENVIRONMENT}; stty raw -echo -iexten && printf %s-ready k0sway-terminal && ${COPY} | ${LOADER}'`;

/**
 * Makes a shell on a terminal behave as one on pipes. A raw terminal has no end of input and one output, so
 * input travels in counted frames, and stderr follows stdout between two markers.
 */
export async function throughTerminal(terminal: Shell, label: string): Promise<Shell> {
  terminal.stderr.resume();
  const output = new Scanner(terminal.stdout);
  // Anything sent sooner would be echoed.
  await output.skip(READY);
  if (!output.found) {
    throw (await terminal.failure?.()) ?? noTerminal(label);
  }

  const marker = `~${newMarker()}`;
  terminal.stdin.write(
    `${TAG} ${SET_ENVIRONMENT}; while read -r size && [ "$size" -gt 0 ]; do ${readExactly('"$size"')} || exit; done | ` +
      `{ errors=$({ ${SHELL} | ${COPY} >&3; } 2>&1); printf %s '${marker}' "$errors" '${marker}'; } 3>&1\n`,
  );
  const stderr = new PassThrough();
  async function* stdout(): AsyncGenerator<Buffer> {
    yield* output.until(marker);
    for await (const chunk of output.until(marker)) stderr.write(chunk);
    stderr.end();
  }
  return { ...terminal, stdin: framed(terminal.stdin), stdout: Readable.from(stdout()), stderr };
}

function framed(terminal: Writable): Writable {
  return new Writable({
    // Each frame costs a process on the host, so waiting chunks go as one.
    highWaterMark: 2 ** 20,
    writev(chunks, done) {
      const data = Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer));
      if (data.length === 0) return done();
      terminal.write(`${data.length}\n`);
      terminal.write(data, done);
    },
    final(done) {
      terminal.write('0\n', done);
    },
  });
}
