import { split } from 'shlex';
import type { Flags, Host } from '../cluster.js';
import { splitAssignment } from '../k0s/environment-file.js';
import { flagValue, isFlagOn, isSwitch, parseArguments, roleOf, splitArguments } from '../k0s/flags.js';
import { environmentName, ownedFolder, ownedPath } from '../schema/fields.js';
import type { HostFields } from '../schema/host.js';
import { itemsOf, textOf, type YamlNode } from '../yaml/node.js';
import { Report } from '../yaml/report.js';

const TAKEN_OVER = new Set([
  'single',
  'enable-worker',
  'no-taints',
  'data-dir',
  'kubelet-root-dir',
  'config',
  'token-file',
  'enable-dynamic-config',
  'env',
  'force',
  'start',
]);

type FlagSettings = Pick<
  Host,
  'role' | 'noTaints' | 'dataDir' | 'kubeletRootDir' | 'configPath' | 'tokenPath' | 'flags' | 'secretFlags'
> & { dynamicConfig: boolean; environment: [name: string, value: string][] };

/** Reads `installFlags`. Flags that mean the same as a field overrule it, and leave the list. */
export function readInstallFlags(fields: HostFields, node: YamlNode, report: Report): FlagSettings {
  const flags = parseEntries(node, report);
  const path = (name: string, schema = ownedPath): string | undefined => {
    const { data, error } = schema.optional().safeParse(flagValue(flags, name));
    if (error) report.error(node, `--${name} ${error.issues[0]?.message}`);
    return data;
  };
  const environment = (flags.env ?? []).map(splitAssignment);
  if (environment.some(([name]) => !environmentName.safeParse(name).success)) {
    report.error(node, '--env must be NAME=value, with a valid variable name');
  }
  const flagged = roleOf('controller', flags);
  return {
    role: flagged === 'controller' || fields.role === 'single' ? fields.role : flagged,
    noTaints: fields.noTaints || isFlagOn(flags, 'no-taints'),
    dataDir: path('data-dir', ownedFolder) ?? fields.dataDir,
    kubeletRootDir: path('kubelet-root-dir', ownedFolder) ?? fields.kubeletRootDir,
    configPath: path('config'),
    tokenPath: path('token-file'),
    dynamicConfig: isFlagOn(flags, 'enable-dynamic-config'),
    environment,
    flags: Object.fromEntries(Object.entries(flags).filter(([name]) => !TAKEN_OVER.has(name))),
    secretFlags: itemsOf(node)
      .filter((entry) => entry.holdsSecret ?? entry.secret)
      .flatMap((entry) => Object.keys(parseArguments(argumentOf(entry, new Report())))),
  };
}

function parseEntries(node: YamlNode, report: Report): Flags {
  const { flags, words } = splitArguments(itemsOf(node).flatMap((entry) => argumentOf(entry, report)));
  if (words.length > 0)
    report.error(node, '"installFlags" holds a word that belongs to no flag; is "--" missing?');
  for (const [name, values] of Object.entries(flags)) {
    if (isSwitch(name) && !values.every((value) => /^(?:[01tf]|true|false)$/i.test(value))) {
      report.error(node, `--${name} takes only true or false; give each flag an item of its own`);
    }
  }
  return flags;
}

/** As in k0sctl, an entry is one flag: all after the first space or `=` is its value, less shell quotes. */
function argumentOf(entry: YamlNode, report: Report): string[] {
  let text: string;
  try {
    text = split(textOf(entry) ?? '').join(' ');
  } catch {
    report.error(entry, 'the quotes in this flag do not balance');
    return [];
  }
  if (/\p{Cc}/u.test(text)) report.error(entry, 'a flag must not hold control characters');
  return text === '' ? [] : [text.replace(/^(-[\w-]+) /, '$1=')];
}
