import { transportError } from '../errors.js';

const UNIT_SECONDS: Readonly<Record<string, number>> = { m: 60, h: 3600 };

/** Splits an ssh_config value into words, minding quotes and a trailing comment. */
export function wordsOf(value: string): string[] {
  const words = value.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith('#'));
  const unescape = (text: string): string => text.replace(/\\(["'\\ ])/g, '$1');
  return words
    .slice(0, comment < 0 ? undefined : comment)
    .map((word) =>
      word.replace(
        /"((?:\\.|[^"\\])*)"|'([^']*)'|\\./g,
        (escape, double?: string, single?: string) => single ?? unescape(double ?? escape),
      ),
    );
}

/** A path as one ssh_config word, with no token in it. */
export function pathWord(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}

/** ssh_config values by lower-case key. The first value of a key counts, except for lists of files. */
export class Settings {
  readonly entries: [key: string, value: string][] = [];

  add(key: string, value: string): void {
    this.entries.push([key.toLowerCase(), value]);
  }

  /** The first entry that has one of the keys. */
  first(...keys: string[]): [key: string, value: string] | undefined {
    return this.entries.find(([key]) => keys.includes(key));
  }

  words(key: string): string[] | undefined {
    const entry = this.first(key);
    return entry && wordsOf(entry[1]);
  }

  word(key: string): string | undefined {
    return this.words(key)?.[0];
  }

  flag(key: string): boolean | undefined {
    const word = this.word(key);
    return word === undefined ? undefined : !/^(no|false|off)$/i.test(word);
  }

  /** 0 when it is not set. */
  wholeNumber(key: string, max: number): number {
    const word = this.word(key) ?? '0';
    if (/^\d+$/.test(word) && Number(word) <= max) return Number(word);
    throw badValue(key, `a number up to ${max}`, word);
  }

  /** Reads a time such as `90` or `1m30s`. 0 when it is not set. */
  seconds(key: string): number {
    const word = (this.word(key) ?? 'none').toLowerCase();
    if (!/^(none|\d+([smh]\d+)*[smh]?)$/.test(word)) throw badValue(key, 'a time such as 30 or 2m', word);
    const parts = [...word.matchAll(/(\d+)(\D?)/g)];
    return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_SECONDS[unit] ?? 1), 0);
  }

  all(key: string): string[] {
    return this.entries.filter((entry) => entry[0] === key).flatMap(([, value]) => wordsOf(value));
  }
}

function badValue(key: string, expected: string, word: string): Error {
  return transportError('invalid-connection', `The SSH option ${key} must be ${expected}, not "${word}"`);
}
