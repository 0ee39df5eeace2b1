export type Tone = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan';

/** Colour is data until the text has been redacted and made printable. */
export type Span = string | { text: string; tone: Tone };
export type Line = Span | readonly Span[];

export interface Table {
  head: readonly string[];
  rows: readonly (readonly Span[])[];
}

/** What views return and `Output` prints. */
export type Block = Line | Table;

export function toned(tone: Tone, text: string): Span {
  return { text, tone };
}

export function textOf(span: Span): string {
  return typeof span === 'string' ? span : span.text;
}

export function mapText(span: Span, change: (text: string) => string): Span {
  return typeof span === 'string' ? change(span) : { ...span, text: change(span.text) };
}

export function spansOf(line: Line): readonly Span[] {
  return [line].flat();
}

export function isTable(block: Block): block is Table {
  return typeof block === 'object' && 'rows' in block;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, (space) => (/[\n\t]/.test(space) ? ' ' : space));
}

export function indent(text: string, columns: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(columns));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Aligns the columns, with no borders, so that `awk` and `grep` work on them. */
export function layOut({ head, rows }: Table, screenWidth = Infinity): Line[] {
  const all = [head.map((title) => toned('bold', title.toUpperCase())), ...rows];
  const widths = head.map((_, column) =>
    all.reduce((widest, row) => Math.max(widest, textOf(row[column] ?? '').length), 0),
  );
  const lastStartsAt = widths.slice(0, -1).reduce((sum, width) => sum + width + 2, 0);
  // A long last column may wrap. Any other would no longer read as a table.
  if (rows.length > 0 && lastStartsAt + (head.at(-1)?.length ?? 0) > screenWidth)
    return asRecords({ head, rows });
  return all.map((row) =>
    row
      .slice(0, row.findLastIndex((cell) => textOf(cell) !== '') + 1)
      .map((cell, column, cells) =>
        column === cells.length - 1 ? cell : mapText(cell, (text) => text.padEnd((widths[column] ?? 0) + 2)),
      ),
  );
}

/** Each row under its first cell, with a line for each further cell that says something. */
function asRecords({ head, rows }: Table): Line[] {
  return rows.flatMap(([first = '', ...cells]) => [
    toned('bold', textOf(first)),
    ...cells.flatMap((cell, index) =>
      ['', '-'].includes(textOf(cell)) ? [] : [[toned('dim', `  ${head[index + 1]}: `), cell]],
    ),
  ]);
}

const LONGEST_LIST = 20;

export function listOf(items: readonly string[], separator = ', '): string {
  const more = items.length - LONGEST_LIST;
  return [...items.slice(0, LONGEST_LIST), ...(more > 0 ? [`and ${more} more`] : [])].join(separator);
}

export function formatBytes(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
