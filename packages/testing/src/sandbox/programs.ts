import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { K0swayError } from '@k0sway/secrets';
import { execa, type Options } from 'execa';

export function isInstalled(program: string): boolean {
  return (process.env['PATH'] ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** Runs a program on this machine and returns its output. */
export async function run(
  program: string,
  args: readonly string[],
  options: Pick<Options, 'cancelSignal' | 'cwd' | 'env' | 'input'> = {},
): Promise<string> {
  const result = await execa(program, args, { input: '', ...options, reject: false });
  options.cancelSignal?.throwIfAborted();
  if (!result.failed) return result.stdout;
  const cause = result.stderr.split('\n').slice(-10).join('\n') || result.shortMessage;
  throw new K0swayError('sandbox-command-failed', `${program} ${args[0]} failed: ${cause}`);
}
