import { SandboxDown } from './commands/sandbox/down.js';
import { SandboxExec } from './commands/sandbox/exec.js';
import { SandboxUp } from './commands/sandbox/up.js';

export const commands = {
  'sandbox:down': SandboxDown,
  'sandbox:exec': SandboxExec,
  'sandbox:up': SandboxUp,
};
