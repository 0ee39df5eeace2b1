import { posix } from 'node:path';
import {
  fields,
  type Flags,
  flagValue,
  type InstallHost,
  isFlagOn,
  itemsOf,
  kubeletArgument,
  parseArguments,
  type Report,
  roleOf,
  textOf,
  type YamlNode,
} from '@k0sway/config';
import { split } from 'shlex';

/** What `args` say of the install. */
export type Arguments = Omit<InstallHost, 'installPath'> & { dynamicConfig?: boolean };

const PATH_FLAGS = {
  dataDir: 'data-dir',
  kubeletRootDir: 'kubelet-root-dir',
  configPath: 'config',
  tokenPath: 'token-file',
};
/** The install states these itself, from the fields that they are read into. */
const TAKEN_OVER = [
  ...Object.values(PATH_FLAGS),
  'single',
  'enable-worker',
  'no-taints',
  'enable-dynamic-config',
  'env',
  'force',
  'start',
];

export function readArguments(command: 'controller' | 'worker', node: YamlNode, report: Report): Arguments {
  const words = itemsOf(node).flatMap((item) => wordsOf(item, report));
  if (words.some((word, index) => isStray(word, words[index - 1]))) {
    report.error(node, '"args" holds a word that belongs to no flag; quote a value that has spaces');
  }
  const given = parseArguments(words);
  const paths = Object.entries(PATH_FLAGS).map(([field, flag]) => {
    const path = flagValue(given, flag);
    if (path !== undefined && !posix.isAbsolute(path))
      report.error(node, `--${flag} must be an absolute path`);
    return [field, path && posix.normalize(path)] as const;
  });
  const flags = foldKubeletArguments(given);
  return {
    ...Object.fromEntries(paths),
    role: roleOf(command, given),
    hostname: kubeletArgument(flags, 'hostname-override'),
    noTaints: isFlagOn(given, 'no-taints'),
    dynamicConfig: given['enable-dynamic-config'] && isFlagOn(given, 'enable-dynamic-config'),
    environment: environmentOf(given, node, report),
    flags: Object.fromEntries(Object.entries(flags).filter(([name]) => !TAKEN_OVER.includes(name))),
  };
}

/** k0s heeds only the last `--kubelet-extra-args`. */
export function foldKubeletArguments(flags: Flags): Flags {
  const values = flags['kubelet-extra-args'];
  return values ? { ...flags, 'kubelet-extra-args': [values.join(' ')] } : flags;
}

/** An item is split and unquoted as a shell would do it, but nothing in it is expanded. */
function wordsOf(item: YamlNode, report: Report): string[] {
  const text = textOf(item) ?? '';
  if (/\$\(|`|\{\{/.test(text)) report.warn(item, 'k0s gets this flag as written: nothing expands it');
  try {
    const words = split(text);
    if (words.some((word) => /\p{Cc}/u.test(word)))
      report.error(item, 'a flag must not hold control characters');
    return words;
  } catch {
    report.error(item, 'the quotes in this flag do not balance');
    return [];
  }
}

/** A word that is no flag must be the value of the flag before it. */
function isStray(word: string, previous = ''): boolean {
  if (word.startsWith('-')) return false;
  if (previous.includes('=')) return true;
  const [values] = Object.values(parseArguments([previous, word]));
  return values?.[0] !== word;
}

function environmentOf(flags: Flags, node: YamlNode, report: Report): Record<string, string> {
  const entries = (flags.env ?? []).map((assignment) => {
    const [name = '', ...value] = assignment.split('=');
    if (!fields.environmentName.safeParse(name).success) report.error(node, '--env must be NAME=value');
    return [name, value.join('=')] as const;
  });
  return Object.fromEntries(entries);
}
