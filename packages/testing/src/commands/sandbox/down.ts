import { resolve } from 'node:path';
import { K0swayCommand } from '@k0sway/plugin-kit';
import { dirFlag } from './flags.js';

export class SandboxDown extends K0swayCommand<typeof SandboxDown> {
  static override summary = 'Remove all that `sandbox up` made.';
  static override description =
    'It also clears up after an `up` that was killed. Your own files in the folder stay.';
  static override examples = ['k0sway sandbox down --dir lab'];
  static override flags = { dir: dirFlag };

  async run(): Promise<{ dir: string }> {
    const { removeSandbox } = await import('../../index.js');
    const dir = resolve(this.flags.dir);
    await removeSandbox(dir);
    this.output.print(`No sandbox is left in ${dir}.`);
    return { dir };
  }
}
