import { type ErrorKind, isK0swayError, K0swayError, messageOf } from '@k0sway/secrets';
import type { Output } from './output.js';
import { toned } from './text.js';

/** `no` is an answer, not a failure: drift, not ready, or changes found by `plan --check`. */
export const EXIT_CODES: Readonly<Record<ErrorKind | 'no', number>> = {
  failed: 1,
  usage: 2,
  no: 3,
  refused: 4,
  interrupted: 130,
};

export function usageError(message: string, hint?: string): K0swayError {
  return new K0swayError('usage', message, { kind: 'usage', hint });
}

export function asK0swayError(error: unknown): K0swayError {
  if (isK0swayError(error)) return error;
  if (error instanceof Error && 'syscall' in error) {
    return new K0swayError('system-error', error.message, { cause: error });
  }
  return new K0swayError('unexpected', messageOf(error), {
    cause: error,
    hint: 'Run again with --debug to see where this came from.',
  });
}

/** Prints the failure and returns its exit code. */
export function reportFailure(output: Output, error: K0swayError): number {
  const { code, message, hint, host, details } = error;
  if (output.isJson) output.json({ error: { code, message, hint, host, details } });
  else {
    const where = host && !message.includes(host) ? `${host}: ` : '';
    output.note([
      [toned('red', 'Error: '), where + message],
      ...(hint ? [[toned('cyan', 'Next: '), hint]] : []),
    ]);
  }
  // Stacks only: other properties of a library's error may hold a request and its credentials.
  const causes = new Set<unknown>([error]);
  for (const cause of causes) {
    if (!(cause instanceof Error)) break;
    output.debug(cause.stack ?? cause.message);
    causes.add(cause.cause);
  }
  return EXIT_CODES[error.kind];
}
