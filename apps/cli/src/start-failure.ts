import { didYouMean } from '@k0sway/config';
import { asK0swayError, Output, reportFailure, usageError } from '@k0sway/plugin-kit';
import { type K0swayError, messageOf } from '@k0sway/secrets';

/** `ids` are the commands that there are. */
export function reportStartFailure(error: unknown, argv: readonly string[], ids: readonly string[]): number {
  const typed = /^command (.+) not found\.?$/is.exec(messageOf(error))?.[1]?.replaceAll(':', ' ');
  const names = ids.map((id) => id.replaceAll(':', ' '));
  const failure = typed ? unknownCommand(typed, names) : asK0swayError(error);
  return reportFailure(new Output(process, argv.includes('--json')), failure);
}

/** oclif takes the words after a command that has no arguments for more of its name. */
function unknownCommand(typed: string, names: readonly string[]): K0swayError {
  const meant = names.find((name) => typed.startsWith(`${name} `));
  const isTopic = names.some((name) => name.startsWith(`${meant} `));
  if (meant && !isTopic) {
    const surplus = typed.slice(meant.length + 1);
    const hint = /\.ya?ml$/.test(surplus) ? 'Name a file with -c.' : `See \`k0sway ${meant} --help\`.`;
    return usageError(`\`${meant}\` takes only flags, and not "${surplus}".`, hint);
  }
  const order = typed.startsWith('-') ? 'The command comes first, then its flags. ' : '';
  return usageError(
    `There is no command "${typed}"${didYouMean(typed, names) || '.'}`,
    `${order}\`k0sway --help\` lists the commands.`,
  );
}
