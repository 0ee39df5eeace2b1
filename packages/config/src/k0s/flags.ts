import type { Flags, Role } from '../cluster.js';

const SHORT_NAMES = new Map([
  ['-c', 'config'],
  ['-d', 'debug'],
  ['-e', 'env'],
  ['-l', 'logging'],
  ['-v', 'verbose'],
]);
const SWITCH =
  /^(?:enable-.*|debug|verbose|single|no-taints|init-only|force|start|ignore-pre-flight-checks)$/;

/** Whether the flag is a boolean, which never takes the next word as its value. */
export function isSwitch(name: string): boolean {
  return SWITCH.test(name);
}

/** Splits a command line into its flags and its other words. */
export function splitArguments(argv: readonly string[]): { flags: Flags; words: string[] } {
  const flags = new Map<string, string[]>();
  const words: string[] = [];
  const rest = [...argv];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const match = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? /^-(\w)(?:=?(.+))?$/s.exec(word);
    if (!match) {
      words.push(word);
      continue;
    }
    const [, written = '', attached] = match;
    const name = SHORT_NAMES.get(word.slice(0, 2)) ?? written;
    const takesNext = !isSwitch(name) && (name.endsWith('-extra-args') || !rest[0]?.startsWith('-'));
    const value = attached ?? (takesNext ? rest.shift() : undefined) ?? 'true';
    flags.set(name, [...(flags.get(name) ?? []), value]);
  }
  return { flags: Object.fromEntries(flags), words };
}

/** The flags of a k0s command line. Other words, such as the program and its command, are skipped. */
export function parseArguments(argv: readonly string[]): Flags {
  return splitArguments(argv).flags;
}

export function formatFlags(flags: Flags): string[] {
  return Object.keys(flags)
    .sort()
    .flatMap((name) => (flags[name] ?? []).map((value) => `--${name}=${value}`));
}

/** The value that counts when a flag is repeated. */
export function flagValue(flags: Flags, name: string): string | undefined {
  return flags[name]?.at(-1);
}

export function isFlagOn(flags: Flags, name: string): boolean {
  return /^(?:1|t|true)$/i.test(flagValue(flags, name) ?? '');
}

export function roleOf(command: 'controller' | 'worker', flags: Flags): Role {
  if (command === 'worker') return 'worker';
  if (isFlagOn(flags, 'single')) return 'single';
  return isFlagOn(flags, 'enable-worker') ? 'controller+worker' : 'controller';
}

/** k0s splits extra arguments at white space, and knows no quotes. */
export function extraArguments(flags: Flags, name: string): string[] {
  return flagValue(flags, name)?.match(/\S+/g) ?? [];
}

/** One of the kubelet's extra arguments, by its name without dashes. */
export function kubeletArgument(flags: Flags, name: string): string | undefined {
  return flagValue(parseArguments(extraArguments(flags, 'kubelet-extra-args')), name);
}
