import type { YAMLError } from 'yaml';

/** What comes along when text is copied from a page, and the parser's words do not name. */
const COPYING_MISTAKES = [
  { sign: /^\s*```/, cause: 'remove the Markdown fence' },
  { sign: /^\s*\/\//, cause: 'a comment starts with "#"' },
  { sign: /(?:^ *|:|-)\u00A0/, cause: 'this line has a no-break space; replace it with a plain one' },
];

/** Some of the parser's messages end in a piece of the source. That is left out, as it may be a secret. */
export function describeSyntaxError({ code, message }: YAMLError, line: string): string {
  if (code === 'BAD_DQ_ESCAPE') return 'Invalid escape sequence; single quotes keep a backslash as it is';
  if (code === 'TAG_RESOLVE_FAILED') return 'Invalid tag; quote a value that starts with "!"';
  return COPYING_MISTAKES.find(({ sign }) => sign.test(line))?.cause ?? message.replace(/(?<=\w): .*/s, '');
}
