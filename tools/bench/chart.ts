import { duration, ratio, type SummaryRow } from './summary.js';

const COLOURS = { k0sctl: '#9aa3ad', k0sway: '#1f6feb' };
const [WIDTH, MARGIN, BARS_AT, LONGEST_BAR] = [900, 16, 390, 360];
const [HEADER, ROW_HEIGHT, BAR_HEIGHT] = [44, 38, 14];

/** An SVG of the rows that both tools ran. Each row has its own scale, set by the slower tool. */
export function chart(rows: readonly SummaryRow[]): string {
  const compared = rows.flatMap(({ title, k0sctl, k0sway }) =>
    k0sctl && k0sway ? { title, k0sctl, k0sway } : [],
  );
  const height = HEADER + compared.length * ROW_HEIGHT + MARGIN / 2;
  const shapes = compared.flatMap((row, index) => {
    const top = HEADER + index * ROW_HEIGHT;
    const slowest = Math.max(row.k0sctl.median.seconds, row.k0sway.median.seconds);
    const bars = (['k0sctl', 'k0sway'] as const).map((tool, place) => {
      const { median } = row[tool];
      const gain = tool === 'k0sway' ? ` (${ratio(row.k0sctl, row.k0sway)})` : '';
      const [y, length] = [top + place * (BAR_HEIGHT + 1), (LONGEST_BAR * median.seconds) / slowest];
      return bar(BARS_AT, y, Math.ceil(length), COLOURS[tool], duration(median) + gain);
    });
    return [text(MARGIN, top + BAR_HEIGHT / 2, row.title), ...bars];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">`,
    `<rect width="${WIDTH}" height="${height}" fill="white"/>`,
    text(MARGIN, MARGIN, 'Median wall time. Each row has its own scale.'),
    bar(BARS_AT, MARGIN, BAR_HEIGHT, COLOURS.k0sctl, 'k0sctl'),
    bar(BARS_AT + 80, MARGIN, BAR_HEIGHT, COLOURS.k0sway, 'k0sway'),
    ...shapes,
    '</svg>\n',
  ].join('\n');
}

function bar(x: number, y: number, length: number, colour: string, label: string): string {
  const shape = `<rect x="${x}" y="${y}" width="${length}" height="${BAR_HEIGHT}" fill="${colour}"/>`;
  return shape + text(x + length + 6, y, label);
}

function text(x: number, top: number, words: string): string {
  return `<text x="${x}" y="${top + BAR_HEIGHT - 3}">${words}</text>`;
}
