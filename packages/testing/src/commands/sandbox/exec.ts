import { Args, K0swayCommand, usageError } from '@k0sway/plugin-kit';
import { dirFlag } from './flags.js';

export class SandboxExec extends K0swayCommand<typeof SandboxExec> {
  static override summary = 'Run a command as root on a sandbox host, without SSH.';
  static override description =
    "Input, output and the exit code are the command's own. No shell reads its words.";
  static override examples = ['k0sway sandbox exec controller-1 -- systemctl status k0scontroller'];
  static override usage = 'sandbox exec [--dir PATH] HOST -- COMMAND...';
  static override args = {
    host: Args.string({ required: true, ignoreStdin: true, description: 'Such as controller-1.' }),
  };
  static override flags = { dir: dirFlag };
  static override strict = false;

  async run(): Promise<{ exitCode: number; stdout?: string; stderr?: string }> {
    const command = this.operands.slice(1);
    if (command.length === 0) throw usageError('Give a command after `--`.');
    const [{ openSandbox }, { execa }] = await Promise.all([import('../../index.js'), import('execa')]);
    const sandbox = await openSandbox(this.flags.dir);
    const output = this.output.isJson ? 'pipe' : 'inherit';
    const {
      exitCode = 255,
      stdout,
      stderr,
    } = await execa(...sandbox.commandLine(this.args.host, command), {
      stdio: ['inherit', output, output],
      cancelSignal: this.signal,
      reject: false,
      stripFinalNewline: false,
    });
    this.signal.throwIfAborted();
    process.exitCode = exitCode;
    return { exitCode, stdout, stderr };
  }
}
