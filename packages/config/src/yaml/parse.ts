import { Composer, type CST, Lexer, LineCounter, Parser } from 'yaml';
import { LIMITS, TOO_DEEP, TOO_LARGE } from './limits.js';
import { isAbsent, type Place, type YamlNode } from './node.js';
import type { Report } from './report.js';
import { describeSyntaxError } from './syntax-errors.js';
import { LimitExceeded, TreeBuilder } from './tree-builder.js';
import { maskVariables } from './variables.js';

export interface ParseOptions {
  /** The name in diagnostics. */
  file: string;
  report: Report;
  /** Variables are substituted only when this is given. */
  env?: NodeJS.ProcessEnv;
}

/** The text's documents, less the empty ones and those whose syntax errors went to the report. */
export function parseYaml(text: string, { file, report, env }: ParseOptions): YamlNode[] {
  const lines = new LineCounter();
  const placeOf = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
  const builder = new TreeBuilder(placeOf, report, env);
  // Scalars are typed by the builder, once their variables are filled in.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  const documents: YamlNode[] = [];
  try {
    if (text.length > LIMITS.bytes) throw new LimitExceeded({ file }, TOO_LARGE);
    // A lone CR ends a line in YAML, but not for this parser.
    const source = text.replace(/\r\n?/g, '\n');
    for (const document of composer.compose(tokens(env ? maskVariables(source) : source, lines, placeOf))) {
      // Later syntax errors mostly follow from the first.
      const [error] = document.errors;
      if (error) {
        const cause = describeSyntaxError(error, lineAt(source, error.pos[0]));
        report.error(placeOf(error.pos[0]), `invalid YAML: ${cause}`);
      } else documents.push(builder.document(document.contents));
    }
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    report.error(error.place, error.message);
  }
  return documents.filter((document) => !isAbsent(document));
}

/** Feeds the parser by hand, to stop at runaway nesting before the rest is read. */
function* tokens(text: string, lines: LineCounter, placeOf: (offset: number) => Place): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > LIMITS.depth + 2) throw new LimitExceeded(placeOf(parser.offset), TOO_DEEP);
  }
  yield* parser.end();
}

function lineAt(text: string, offset: number): string {
  const end = text.indexOf('\n', offset);
  return text.slice(text.lastIndexOf('\n', offset - 1) + 1, end < 0 ? undefined : end);
}
