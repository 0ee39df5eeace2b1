import { K0swayError } from '@k0sway/secrets';
import { reportFailure } from './failure.js';
import type { Output } from './output.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** npm, and libraries with exit hooks, send a signal on again; one key press must count once. */
const ECHO_MS = 150;

/** The first Ctrl-C aborts the controller, the second exits. Returns the function that stops listening. */
export function listenForInterrupts(controller: AbortController, output: Output): () => void {
  let firstAt: number | undefined;
  const onSignal = (): void => {
    if (firstAt === undefined) {
      output.note('\nStopping at the next safe point. Press Ctrl-C again to quit now.');
      controller.abort(interrupted('Interrupted.'));
      firstAt = performance.now();
    } else if (performance.now() - firstAt > ECHO_MS) {
      const hint = 'A change that had begun on a host finishes there. Run the command again to resume.';
      process.exit(reportFailure(output, interrupted('Quit without waiting.', hint)));
    }
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}

function interrupted(message: string, hint?: string): K0swayError {
  return new K0swayError('interrupted', message, { kind: 'interrupted', hint });
}
