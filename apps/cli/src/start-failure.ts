import { asK0swayError, Output, reportFailure, usageError } from '@k0sway/plugin-kit';
import { messageOf } from '@k0sway/secrets';

export function reportStartFailure(error: unknown, argv: readonly string[]): number {
  const unknown = /^command (.+) not found\.?$/is.exec(messageOf(error))?.[1]?.replaceAll(':', ' ');
  const failure = unknown
    ? usageError(
        `There is no command "${unknown}".`,
        'The command comes first, then its flags. `k0sway --help` lists them.',
      )
    : asK0swayError(error);
  return reportFailure(new Output(process, argv.includes('--json')), failure);
}
