import { Args, Flags, K0swayCommand, usageError } from '@k0sway/plugin-kit';
import { completionScript, type Shell, SHELLS } from '../completion.js';

export class Completion extends K0swayCommand<typeof Completion> {
  static override summary = 'Print a script that completes commands and flags in your shell.';
  static override examples = ['source <(k0sway completion)', 'k0sway completion --shell fish | source'];
  static override args = {
    shell: Args.string({ options: [...SHELLS], ignoreStdin: true, description: 'The same as --shell.' }),
  };
  static override flags = {
    shell: Flags.option({ char: 's', options: SHELLS, summary: 'Default: the one that SHELL names.' })(),
  };

  run(): Promise<{ shell: Shell; script: string }> {
    const shell = this.flags.shell ?? SHELLS.find((name) => name === (this.args.shell ?? this.config.shell));
    if (!shell)
      throw usageError(`There is no completion for ${this.config.shell}.`, 'Pass --shell bash, zsh or fish.');
    const script = completionScript(shell, this.config.commands);
    this.output.print(script);
    return Promise.resolve({ shell, script });
  }
}
