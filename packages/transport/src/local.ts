import type { Link } from './shell/link.js';
import { startProgram } from './support/program.js';

export function localLink(env: NodeJS.ProcessEnv): Link {
  return {
    connect: () => Promise.resolve(),
    start: (commandLine) => startProgram('/bin/sh', ['-c', commandLine], env),
    close: () => Promise.resolve(),
  };
}
