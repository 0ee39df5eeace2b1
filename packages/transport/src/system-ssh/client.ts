import { pathWord } from '../ssh/settings.js';
import { readIfPresent } from '../support/files.js';
import { overhear, type Program, startProgram } from '../support/program.js';
import { optionArguments } from './config.js';
import type { Invocation } from './invocation.js';

export interface SshProgram extends Program {
  said(): string;
  proxySaid(): string;
}

interface Call {
  flags: string[];
  options: Record<string, string>;
  socket: string | undefined;
  commandLine?: string;
}

export async function startSsh({ args, env, proxyLog, alias }: Invocation, call: Call): Promise<SshProgram> {
  const options = { ...call.options, ControlPath: call.socket ? pathWord(call.socket) : 'none' };
  const words = [...call.flags, ...optionArguments(Object.entries(options)), ...args, '--', alias];
  // Only a login can need the terminal.
  const detached = Boolean(call.socket && call.commandLine);
  const ssh = await startProgram(
    'ssh',
    call.commandLine ? [...words, call.commandLine] : words,
    env,
    detached,
  );
  return { ...ssh, said: overhear(ssh.stderr), proxySaid: () => readIfPresent(proxyLog) ?? '' };
}
