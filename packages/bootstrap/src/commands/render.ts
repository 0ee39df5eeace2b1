import { K0swayCommand, usageError } from '@k0sway/plugin-kit';
import type { Rendering } from '../render/render.js';
import { renderFlags } from './flags.js';
import type { TokenSummary } from './inputs.js';
import { deliver, type Saved } from './outputs.js';

export class BootstrapRender extends K0swayCommand<typeof BootstrapRender> {
  static override summary = 'Turn Cluster API bootstrap configs into cloud-init user data.';
  static override description =
    'The data holds secrets. It goes to a file of mode 0600, or to the vault, unless you ask for `--out -`. A controller with no join token founds a cluster.';
  static override examples = [
    'k0sway bootstrap render -c worker.yaml --join-token-file token --out user-data',
    'k0sway bootstrap render -c template.yaml --count 3 --cluster k0sway.yaml --out workers',
  ];
  static override flags = renderFlags;

  async run(): Promise<{ saved: Saved[]; tokens: TokenSummary[] }> {
    const { flags, output, signal } = this;
    if (flags.out === '-' && output.isJson) throw usageError('--out - and --json both need standard output.');
    if (flags['token-expiry'] === 0) throw usageError('--token-expiry must be more than 0.');
    const { readInputs } = await import('./inputs.js');
    const { renderBootstrap } = await import('../render/render.js');

    const { resources, options, destination, tokens } = await readInputs(flags, output, signal);
    const rendering = await renderBootstrap(resources, options);
    await this.#explain(rendering, tokens);
    return { saved: await deliver(rendering, destination, output, signal), tokens };
  }

  async #explain({ rendered, warnings }: Rendering, tokens: readonly TokenSummary[]): Promise<void> {
    const { formatDiagnostic } = await import('@k0sway/config');
    for (const warning of warnings) this.output.warn(formatDiagnostic(warning));
    for (const { role, id, expiresAt } of tokens) {
      this.output.note(`The ${role} token ${id} expires at ${expiresAt}.`);
    }
    if (rendered.some(({ joins }) => !joins)) {
      this.output.note('With no join token, this controller founds a cluster.');
    }
  }
}
