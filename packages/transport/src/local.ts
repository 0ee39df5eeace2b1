import type { Link } from './shell/link.js';
import { startShell } from './support/program.js';

export function localLink(env: NodeJS.ProcessEnv): Link {
  return {
    connect: () => Promise.resolve(),
    start: (commandLine) => startShell(commandLine, env),
    close: () => Promise.resolve(),
  };
}
