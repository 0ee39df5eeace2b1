// Times all that needs no host, on an input and on one ten times as large. An argument picks the rows that hold it.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GROWTH, milliseconds, printRow } from '../growth.js';
import { medianOf, rounded } from '../summary.js';
import { BOOTSTRAP } from './bootstrap.js';
import { type Case, Scratch } from './case.js';
import { COMMANDS } from './commands.js';
import { CONFIG } from './config.js';
import { IONOS } from './ionos.js';
import { PLUGINS } from './plugins.js';
import { SECRETS } from './secrets.js';
import { SSH } from './ssh.js';
import { VIEWS } from './views.js';

const RUNS = 3;

/** The median in milliseconds, after one run that warms caches and the compiler. */
async function time({ prepare }: Case, size: number): Promise<number> {
  const scratch = new Scratch(await mkdtemp(join(tmpdir(), 'k0sway-breadth-')));
  try {
    const work = await prepare(size, scratch);
    await work();
    const samples: number[] = [];
    while (samples.length < RUNS) samples.push(await milliseconds(work));
    return medianOf(samples);
  } finally {
    for (const server of scratch.servers) server.close();
    await rm(scratch.dir, { recursive: true });
  }
}

async function cellsOf(one: Case): Promise<string[]> {
  if (!one.input) return [one.work, 'none', `${rounded(await time(one, 0))} ms`, '', ''];
  const [size, unit] = one.input;
  const [small, large] = [await time(one, size), await time(one, size * GROWTH)];
  const input = `${size.toLocaleString('en')} ${unit}`;
  return [one.work, input, `${rounded(small)} ms`, `${rounded(large)} ms`, `${rounded(large / small, 2)}x`];
}

const [wanted = ''] = process.argv.slice(2);
printRow(['Work', 'Small input', 'Small', 'Ten times larger', 'Ratio']);
printRow(['---', '---', '--:', '--:', '--:']);
for (const one of [
  ...COMMANDS,
  ...PLUGINS,
  ...BOOTSTRAP,
  ...IONOS,
  ...CONFIG,
  ...SECRETS,
  ...VIEWS,
  ...SSH,
]) {
  if (one.work.includes(wanted)) printRow(await cellsOf(one));
}
