import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

/** Every page that we wrote by hand or generate for people, by its path from the root. */
export const PAGES = new Map(
  execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', '*.md', ':!docs/api'], {
    cwd: ROOT,
  })
    .toString()
    .trim()
    .split('\n')
    .map((path) => [path, readFileSync(join(ROOT, path), 'utf8')]),
);

export function fences(language: string) {
  const fence = new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, 'gm');
  return [...PAGES].flatMap(([page, text]) =>
    [...text.matchAll(fence)].map(({ 1: code, index }) => ({
      place: `${page}:${text.slice(0, index).split('\n').length}`,
      code: code!,
    })),
  );
}
