import { type MaybeSensitive, reveal, Sensitive } from '@k0sway/secrets';
import { quote } from 'shlex';

type Variable = MaybeSensitive | number | boolean | undefined | readonly MaybeSensitive[];

/** A script's inputs. False and absent are empty; a list is its quoted words. */
export type Variables = Readonly<Record<string, Variable>>;

export function toShell(variables: Variables): Record<string, MaybeSensitive> {
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, asText(value)]));
}

/** The variables as the opening of a script that is kept on the host. */
export function assignments(variables: Variables): string {
  return Object.entries(toShell(variables))
    .map(([name, value]) => `${name}=${quote(reveal(value))}\n`)
    .join('');
}

function asText(value: Variable): MaybeSensitive {
  if (value === undefined || value === false) return '';
  if (typeof value === 'number' || value === true) return String(value);
  if (!isList(value)) return value;
  return new Sensitive(value.map((word) => quote(reveal(word))).join(' '));
}

function isList(value: Variable): value is readonly MaybeSensitive[] {
  return Array.isArray(value);
}
