import { type Flags, formatFlags, parseArguments } from '@k0sway/config';
import { split } from 'shlex';

export type Init = 'systemd' | 'openrc';

/** The words of a unit's command line, after the program. */
export function unitWords(init: Init, unit: string): string[] {
  if (init === 'openrc')
    return split(/^command_args="(.*)"$/m.exec(unit)?.[1]?.replace(/\\([$`"\\])/g, '$1') ?? '');
  const words = (/^ExecStart=(.*)$/m.exec(unit)?.[1] ?? '').split(' ').filter(Boolean);
  return words.slice(1).map((word) =>
    word.replace(/\\x([0-9a-f]{2})|%%|\$\$/g, (escape, hex?: string) => {
      return hex ? String.fromCharCode(parseInt(hex, 16)) : escape.slice(1);
    }),
  );
}

export function commandFlags([, ...words]: readonly string[]): Flags {
  return parseArguments(words);
}

/** `k0s install` copies its arguments into the unit as they are, so they go in already escaped for it. */
export function installArguments(init: Init, command: string, flags: Flags): string[] {
  return [command, ...formatFlags(flags).map(init === 'systemd' ? forSystemd : forOpenRc)];
}

function forSystemd(word: string): string {
  return word
    .replace(/[\\"'\t\n\r]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`)
    .replace(/[%$]/g, '$&$&');
}

/** The word stands in single quotes, inside a double-quoted string that is evaluated. */
function forOpenRc(word: string): string {
  return word.replaceAll("'", String.raw`'\''`).replace(/[$`"\\]/g, '\\$&');
}
