/** The named parts of a script's output. The text before the first is under the empty name. */
export type Sections = ReadonlyMap<string, string>;

export function parseSections(output: string, boundary: string): Sections {
  const [lead = '', ...parts] = output.split(`\n${boundary} `);
  const named = parts.map((part): [string, string] => {
    const end = part.includes('\n') ? part.indexOf('\n') : part.length;
    return [part.slice(0, end), part.slice(end + 1)];
  });
  return new Map([['', lead], ...named]);
}

export function linesOf(text: string | undefined): string[] {
  return (text ?? '').split('\n').filter((line) => line.trim() !== '');
}
