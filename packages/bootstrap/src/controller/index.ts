import type { ControllerOptions } from './options.js';

/** Runs the bootstrap provider. It resolves when the signal aborts, and rejects if leadership is lost. */
export async function runController(options: ControllerOptions = {}): Promise<void> {
  // The Kubernetes client takes half a second to load.
  const { run } = await import('./run.js');
  return run(options);
}
