import { K0swayError } from '@k0sway/secrets';
import { EXIT_CODES, reportFailure } from './failure.js';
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
  // The shell and the kernel each send one, and neither means "quit now".
  const onHangUp = (): void => controller.abort(interrupted('The terminal hung up.'));
  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.on('SIGHUP', onHangUp);
  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    process.off('SIGHUP', onHangUp);
  };
}

/**
 * Left to itself, a write that fails ends the process wherever the run stands. The watch outlasts the command,
 * since its last write can fail too.
 */
export function watchOutput(controller: AbortController, { terminal }: Output): void {
  for (const screen of [terminal.stdout, terminal.stderr]) {
    // oclif's own listener throws.
    screen.removeAllListeners('error').on('error', ({ code, message }: NodeJS.ErrnoException) => {
      const reason = `The output cannot be written: ${message}.`;
      controller.abort(interrupted(reason));
      // A reader that has had enough is no failure, but a result that was lost is one.
      if (code === 'EPIPE' || screen !== terminal.stdout || process.exitCode) return;
      process.exitCode = EXIT_CODES.failed;
      terminal.stderr.write(`Error: ${reason}\n`);
    });
  }
}

function interrupted(message: string, hint?: string): K0swayError {
  return new K0swayError('interrupted', message, { kind: 'interrupted', hint });
}
