import { K0swayError } from '@k0sway/secrets';

/** The files or the options are at fault, and nothing was contacted. */
export function badInput(code: string, message: string, hint?: string): K0swayError {
  return new K0swayError(code, message, { kind: 'usage', hint });
}
