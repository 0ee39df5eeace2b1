import { isSensitive, type MaybeSensitive, reveal, Sensitive } from '@k0sway/secrets';
import { quote, split } from 'shlex';

export type InitSystem = 'systemd' | 'openrc';

const SYSTEMD_WORD = /(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|[^\s"'\\])+/gs;
const SYSTEMD_QUOTED = /\\.|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/gs;
const SYSTEMD_ESCAPE = /%%|\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/gs;
const SHELL_EXPORT = /(?<=^|\n)export ((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\n'"\\])+)/gs;
const SECRET_LINE = /(?<=^|\n)(\w+)=(?:"((?:\\.|[^"\\])*)"|([^\n]*))/gs;
const LETTER_ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  s: ' ',
  t: '\t',
  v: '\v',
};

/**
 * The files that give a service its environment, the first where k0sctl keeps it too. Every value stays literal.
 * systemd shows a unit's `Environment=` to any user, so secrets stand in a file that the unit only names.
 */
export function environmentFiles(
  init: InitSystem,
  service: string,
  environment: Readonly<Record<string, MaybeSensitive>>,
): { path: string; content: Sensitive }[] {
  const variables = Object.entries(environment).sort(([a], [b]) => (a < b ? -1 : 1));
  const file = (path: string, lines: readonly string[]): { path: string; content: Sensitive } => ({
    path,
    content: new Sensitive(lines.map((line) => `${line}\n`).join('')),
  });
  if (init === 'openrc') {
    const lines = variables.map(([name, value]) => `export ${quote(`${name}=${reveal(value)}`)}`);
    return [file(`/etc/conf.d/${service}`, lines)];
  }
  const folder = `/etc/systemd/system/${service}.service.d`;
  const open = variables.flatMap(([name, value]) =>
    isSensitive(value) ? [] : `Environment="${escapeForSystemd(`${name}=${value}`)}"`,
  );
  const secret = variables.flatMap(([name, value]) =>
    isSensitive(value) ? `${name}="${reveal(value).replace(/["\\$`]/g, '\\$&')}"` : [],
  );
  const named = secret.length > 0 ? [`EnvironmentFile=${folder}/secrets`] : [];
  return [file(`${folder}/env.conf`, ['[Service]', ...open, ...named]), file(`${folder}/secrets`, secret)];
}

/** Reads the second of systemd's `environmentFiles`. */
export function parseSecretsFile(text: string): Record<string, string> {
  const pairs = [...text.matchAll(SECRET_LINE)].map(([, name = '', quoted, bare = '']): [string, string] => [
    name,
    quoted?.replace(/\\(["\\$`])/g, '$1') ?? bare,
  ]);
  return Object.fromEntries(pairs);
}

/** Reads our file, k0sctl's, or the service file in which `k0s install --env` put its variables. */
export function parseEnvironmentFile(init: InitSystem, text: string): Record<string, string> {
  const assignments = init === 'systemd' ? systemdAssignments(text) : shellAssignments(text);
  return Object.fromEntries(assignments.filter((word) => word.includes('=')).map(splitAssignment));
}

export function splitAssignment(assignment: string): [name: string, value: string] {
  const [name = '', ...value] = assignment.split('=');
  return [name, value.join('=')];
}

function escapeForSystemd(text: string): string {
  return text
    .replace(/["\\]/g, '\\$&')
    .replaceAll('%', '%%')
    .replace(/\p{Cc}/gu, (char) => {
      const code = char.charCodeAt(0).toString(16).padStart(2, '0');
      return char < '\x80' ? `\\x${code}` : `\\u00${code}`;
    });
}

function systemdAssignments(text: string): string[] {
  return text
    .split('\n')
    .flatMap((line) => /^\s*Environment\s*=(.*)/s.exec(line)?.[1]?.match(SYSTEMD_WORD) ?? [])
    .map((word) =>
      word.replace(SYSTEMD_QUOTED, (all, double?: string, single?: string) => double ?? single ?? all),
    )
    .map((word) => word.replace(SYSTEMD_ESCAPE, unescapeSystemd));
}

function unescapeSystemd(escape: string): string {
  if (escape.length > 2) return String.fromCodePoint(parseInt(escape.slice(2), 16));
  return LETTER_ESCAPES[escape.charAt(1)] ?? escape.charAt(1);
}

function shellAssignments(text: string): string[] {
  return [...text.matchAll(SHELL_EXPORT)].flatMap(([, words = '']) => split(words));
}
