import { isK0swayError, K0swayError, messageOf } from '@k0sway/secrets';

/** Something that stands in the way, with its cure. */
export interface Problem {
  code: string;
  host?: string;
  message: string;
  cure: string;
}

export function describeProblem({ host, message, cure }: Problem): string {
  return `${host ? `${host}: ` : ''}${message} ${cure}`.trimEnd();
}

/** Refuses with every problem at once. The first gives the error its code. */
export function refuse(problems: readonly Problem[]): void {
  const [first] = problems;
  if (!first) return;
  throw new K0swayError(first.code, problems.map(describeProblem).join('\n'), {
    kind: 'refused',
    host: first.host,
    details: { problems },
  });
}

export function refusal(code: string, message: string, hint: string, host?: string): K0swayError {
  return new K0swayError(code, host ? `${host}: ${message}` : message, { kind: 'refused', hint, host });
}

export function usageError(message: string, hint?: string): K0swayError {
  return new K0swayError('usage', message, { kind: 'usage', hint });
}

export function asError(error: unknown): K0swayError {
  return isK0swayError(error) ? error : new K0swayError('unexpected', messageOf(error), { cause: error });
}

/** One error for several failures. The first gives it its code and hint. */
export function combine(
  errors: readonly [K0swayError, ...K0swayError[]],
  details?: Record<string, unknown>,
): K0swayError {
  const [{ code, kind, hint, host }] = errors;
  const message = errors.map((error) => error.message).join('\n');
  return new K0swayError(code, message, { kind, hint, host, details });
}

export function isNotEmpty<T>(list: readonly T[]): list is readonly [T, ...T[]] {
  return list.length > 0;
}
