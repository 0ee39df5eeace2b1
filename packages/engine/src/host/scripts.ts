import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// Found through the package, so that it holds when this module is bundled into a program.
const directory = join(
  dirname(createRequire(import.meta.url).resolve('@k0sway/engine/package.json')),
  'scripts',
);
const INCLUDE = /^\. \.\/(\S+)$/;
const assembled = new Map<string, string>();

/** Host scripts (`a`, or `a+b`) as one text: each library that they source stands in it once, and comments are gone. */
export function scriptText(name: string): string {
  const included = new Set<string>();
  const text =
    assembled.get(name) ??
    name
      .split('+')
      .flatMap((part) => assemble(`${part}.sh`, included))
      .join('\n');
  assembled.set(name, text);
  return text;
}

function assemble(file: string, included: Set<string>): string[] {
  if (included.has(file)) return [];
  included.add(file);
  return readFileSync(join(directory, file), 'utf8')
    .split('\n')
    .map((line) => line.trimStart())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .flatMap((line) => {
      const library = INCLUDE.exec(line)?.[1];
      return library ? assemble(library, included) : [line];
    });
}
