// `npm run bench:hosts`: every command that needs hosts, and its library call, on a cluster and on one ten times as large.
import { parseArgs } from 'node:util';
import { givenProgram } from '../../cli.js';
import { GROWTH, milliseconds, printRow } from '../growth.js';
import { medianOf, rounded } from '../summary.js';
import { type Operation, OPERATIONS } from './operations.js';
import { Site } from './site.js';

const WAYS = ['command', 'library'] as const;
const RUNS = 3;

const { values: flags, positionals: wanted } = parseArgs({
  options: { k0s: { type: 'string' } },
  allowPositionals: true,
});
const k0s = flags.k0s && givenProgram('k0s', flags.k0s);
const operations = OPERATIONS.filter(({ name }) => wanted.length === 0 || wanted.includes(name));

async function time(operation: Operation, way: (typeof WAYS)[number], site: Site): Promise<number> {
  const samples: number[] = [];
  while (samples.length < (operation.once ? 1 : RUNS)) {
    await site.clear();
    await operation.before?.(site);
    await site.bed.save();
    samples.push(
      await milliseconds(() =>
        way === 'command' ? site.command(operation.words(site)) : site.call(operation.call),
      ),
    );
  }
  console.error(`${operation.name}, ${way}, size ${site.scale}: ${samples.map(Math.round).join(' ')} ms`);
  return medianOf(samples);
}

/** Each way goes through all operations, the last of which leaves the cluster whole again. */
async function measure(scale: number): Promise<number[][]> {
  const times = operations.map((): number[] => []);
  await Site.use(scale, k0s, async (site) => {
    for (const way of WAYS)
      for (const [index, operation] of operations.entries())
        times[index]?.push(await time(operation, way, site));
  });
  return times;
}

const [small, large] = [await measure(1), await measure(GROWTH)];
const seconds = (pair: number[] = []): string => pair.map((ms) => rounded(ms / 1000)).join(' / ');
printRow(['Command', 'Small input', 'Small, s', 'Ten times larger, s', 'Ratio']);
printRow(['---', '---', '--:', '--:', '--:']);
operations.forEach(({ name, input = '' }, index) => {
  const ratio = (large[index]?.[0] ?? NaN) / (small[index]?.[0] ?? NaN);
  printRow([`\`${name}\``, input, seconds(small[index]), seconds(large[index]), `${rounded(ratio, 2)}x`]);
});
