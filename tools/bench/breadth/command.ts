import { execa } from 'execa';
import { CLI } from '../../cli.js';
import type { Case, Scratch } from './case.js';

/** The built CLI in a process of its own, so its start counts. */
export function cli({ dir, env }: Scratch, words: string, input = ''): Promise<unknown> {
  return execa(process.execPath, [CLI, ...words.split(' ')], { cwd: dir, env, extendEnv: false, input });
}

/** `$N` in the words counts the runs, for work that cannot be done twice. */
export function command(
  words: string,
  input?: Case['input'],
  setUp?: (size: number, scratch: Scratch) => Promise<unknown>,
): Case {
  return {
    work: `\`${words.replace(/ [-.].*| \S*\$N/, '')}\``,
    input,
    async prepare(size, scratch) {
      await setUp?.(size, scratch);
      let runs = 0;
      return () => cli(scratch, words.replace('$N', String(runs++)), 'a value for vault set');
    },
  };
}
