import { format } from 'node:util';
import type { Output } from './output.js';

const RESULT_METHODS = ['log', 'info'] as const;
const REMARK_METHODS = ['warn', 'error', 'debug'] as const;

/* eslint-disable no-console -- This is where the console is led into our output. */

/** Redacts what a plugin prints with `console`, and keeps it out of `--json`. Returns the function that undoes it. */
export function captureConsole(output: Output): () => void {
  const originals = [...RESULT_METHODS, ...REMARK_METHODS].map(
    (method) => [method, console[method]] as const,
  );
  const note = (...values: unknown[]): void => output.note(format(...values));
  const print = (...values: unknown[]): void => output.print(format(...values));
  for (const method of RESULT_METHODS) console[method] = output.isJson ? note : print;
  for (const method of REMARK_METHODS) console[method] = note;
  return () => void Object.assign(console, Object.fromEntries(originals));
}
