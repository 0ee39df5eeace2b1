import { dirname, resolve } from 'node:path';
import { transportError } from '../errors.js';
import { Cache } from '../support/cache.js';
import { expandHome, readIfPresent } from '../support/files.js';
import { filesMatching } from './glob.js';
import { matchesHost, matchesList } from './patterns.js';
import { type Settings, wordsOf } from './settings.js';

const MAX_INCLUDE_DEPTH = 16;

/** A Host or Match line and what follows it. An Include stands for the blocks of its files. */
interface Block {
  condition?: { keyword: string; words: string[] };
  start: number;
  lines: ({ key: string; value: string } | Blocks)[];
}

/** The blocks of one file. An inventory has a Host line for each host, so those are found by name. */
class Blocks {
  readonly #byAlias = new Cache<Block[]>();
  readonly #others: Block[] = [];

  add(block: Block): Block {
    const { keyword, words = [] } = block.condition ?? {};
    if (keyword !== 'host' || words.some((word) => /[*?]/.test(word))) this.#others.push(block);
    else for (const alias of new Set(words)) this.#byAlias.obtain(alias, () => []).push(block);
    return block;
  }

  /** Those that may hold for it, in the file's order. */
  for(alias: string): Block[] {
    return [...this.#others, ...(this.#byAlias.get(alias) ?? [])].sort((a, b) => a.start - b.start);
  }
}

/** Reads ssh_config files once, and finds what they say of a host. */
export class SshConfig {
  readonly #files = new Cache<Blocks>();
  readonly #home: string;

  constructor(home: string) {
    this.#home = home;
  }

  /** A Match that only OpenSSH can judge is added as the setting `match`. */
  apply(path: string, alias: string, settings: Settings): void {
    const visit = (blocks: Blocks): void => {
      for (const { condition, lines } of blocks.for(alias)) {
        if (condition && !holds(condition, alias, settings)) continue;
        for (const line of lines) {
          if (line instanceof Blocks) visit(line);
          else settings.add(line.key, line.value);
        }
      }
    };
    visit(this.#files.obtain(path, () => this.#parse(path, dirname(path), 0)));
  }

  #parse(path: string, base: string, depth: number): Blocks {
    const blocks = new Blocks();
    let block = blocks.add({ start: -1, lines: [] });
    for (const [index, line] of (readIfPresent(path) ?? '').split('\n').entries()) {
      const [, name, value = ''] = /^([^\s=#]+)\s*=?\s*(.*)$/.exec(line.trim()) ?? [];
      const key = name?.toLowerCase();
      if (key === 'host' || key === 'match') {
        block = blocks.add({ condition: { keyword: key, words: wordsOf(value) }, start: index, lines: [] });
      } else if (key === 'include') {
        if (depth === MAX_INCLUDE_DEPTH) {
          throw transportError(
            'invalid-connection',
            `${path}:${index + 1}: Include is nested more than ${depth} deep`,
          );
        }
        const paths = wordsOf(value).flatMap((word) =>
          filesMatching(resolve(base, expandHome(word, this.#home))),
        );
        block.lines.push(...paths.map((included) => this.#parse(included, base, depth + 1)));
      } else if (key) {
        block.lines.push({ key, value });
      }
    }
    return blocks;
  }
}

function holds(
  { keyword, words }: NonNullable<Block['condition']>,
  alias: string,
  settings: Settings,
): boolean {
  if (keyword === 'host') return matchesList(words, alias);
  const [criterion = '', patterns = '', ...rest] = words;
  const subjects = new Map([
    ['originalhost', alias],
    ['host', settings.word('hostname')?.replaceAll('%h', alias) ?? alias],
  ]);
  const subject = subjects.get(criterion.toLowerCase());
  if (subject !== undefined) {
    return matchesHost(patterns.split(','), subject) && holds({ keyword, words: rest }, alias, settings);
  }
  if (/^(all)?$/i.test(criterion)) return true;
  settings.add('match', criterion);
  return false;
}
