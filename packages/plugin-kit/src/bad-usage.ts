import { isK0swayError, type K0swayError, messageOf } from '@k0sway/secrets';
import { usageError } from './failure.js';

/** oclif's complaint about a command line, less its advice on flags that repeat, and with the flag that was meant. */
export async function badUsage(error: unknown, flags: readonly string[], hint: string): Promise<K0swayError> {
  if (isK0swayError(error)) return error;
  const message = messageOf(error)
    .replace(/\nSee more help with --help$/, '')
    .replace(/\n\nNote: [^]*/, '')
    .replace(/ *\n\t/, ': ');
  const unknown = /^Nonexistent flag: (--[^\s=]+)/.exec(message)?.[1];
  if (!unknown) return usageError(message, hint);
  const { didYouMean } = await import('@k0sway/config');
  return usageError(
    message +
      didYouMean(
        unknown,
        flags.map((name) => `--${name}`),
      ),
    hint,
  );
}
