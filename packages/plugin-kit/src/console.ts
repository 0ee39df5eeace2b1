import { format, inspect, type InspectOptions } from 'node:util';
import type { Output } from './output.js';

/** Redacts what a plugin prints with `console`, and keeps it out of `--json`. Returns the function that undoes it. */
export function captureConsole(output: Output): () => void {
  // Its other methods, such as `table` and `trace`, go through these.
  const { log, info, dir, dirxml, warn, error, debug } = console;
  const note = (...values: unknown[]): void => output.note(format(...values));
  const print = output.isJson ? note : (...values: unknown[]): void => output.print(format(...values));
  Object.assign(console, {
    log: print,
    info: print,
    dir: (value: unknown, options?: InspectOptions) => print(inspect(value, options)),
    dirxml: print,
    warn: note,
    error: note,
    debug: note,
  });
  return () => void Object.assign(console, { log, info, dir, dirxml, warn, error, debug });
}
