import { finished, Readable } from 'node:stream';
import type { Command } from '../transport.js';

/** Reports a failure of the caller's streams until the returned function is called. */
export function watchStreams({ stdin, stdout }: Command, fail: (error: Error) => void): () => void {
  const input = stdin instanceof Readable ? stdin : undefined;
  if (input) finished(input, { writable: false }, (error) => error && fail(error));
  stdout?.on('error', fail);
  return () => {
    input?.destroy();
    // A stream that failed emits its error only once it has closed.
    if (!stdout?.errored) stdout?.off('error', fail);
  };
}
