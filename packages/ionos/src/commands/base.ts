import { K0swayCommand } from '@k0sway/plugin-kit';
import type { NodePoolRequest, NodePoolResult, RunOptions } from '../index.js';
import type { Purpose } from '../request/rules.js';
import { parametersOf } from './flags.js';
import { showProgress } from './progress.js';
import { planView, resultView } from './views.js';

export abstract class NodePoolCommand extends K0swayCommand {
  /** Reads the file and the flags, and runs `work` with secrets hidden and progress shown. */
  protected async withRequest<T>(
    purpose: Purpose | undefined,
    work: (request: NodePoolRequest, options: RunOptions) => Promise<T>,
  ): Promise<T> {
    const { output, signal } = this;
    const { formatDiagnostic } = await import('@k0sway/config');
    const { loadRequest } = await import('../index.js');
    const paths = typeof this.flags.config === 'string' ? [this.flags.config] : [];
    const request = await loadRequest({ purpose, paths, flags: parametersOf(this.flags), signal });
    for (const secret of request.access.secrets) output.redactor.add(secret);
    for (const warning of request.warnings) output.warn(formatDiagnostic(warning));
    return work(request, { signal, onEvent: await showProgress(output) });
  }

  protected async change(purpose?: Purpose): Promise<NodePoolResult> {
    const { applyNodePool, planNodePool } = await import('../index.js');
    const onlyPlans = Boolean(this.flags.plan || this.flags.check);
    const approve = async (plan: NodePoolResult, { cluster }: NodePoolRequest): Promise<void> => {
      this.output.note(planView(plan));
      await this.confirm(`Go ahead on the cluster ${cluster}?`);
    };
    const result = await this.withRequest(purpose, (request, options) =>
      onlyPlans
        ? planNodePool(request, options)
        : applyNodePool(request, { ...options, approve: (plan) => approve(plan, request) }),
    );
    for (const note of result.notes) this.output.warn(note);
    this.output.print(onlyPlans ? planView(result) : resultView(result));
    if (this.flags.check && result.changed) this.answerNo();
    return result;
  }
}
