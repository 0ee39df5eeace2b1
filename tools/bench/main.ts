// `npm run bench`: k0sway beside k0sctl, each in turn on fresh sandbox hosts.
import { existsSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { messageOf } from '@k0sway/secrets';
import { execa } from 'execa';
import { fail, givenPath, givenProgram } from '../cli.js';
import { realBinary } from './binaries.js';
import { chart } from './chart.js';
import { readResults, Recorder, type Tool } from './results.js';
import { runSuite, type Settings } from './run-suite.js';
import { runStartUp, START_UP_ROWS } from './start-up.js';
import { SUITES } from './suites.js';
import { summarise } from './summary.js';
import { tables } from './tables.js';

const IDS = [
  ...SUITES.flatMap(({ name, work }) => work.map((what) => `${what}/${name}`)),
  ...START_UP_ROWS.map(({ id }) => id),
];

const USAGE = `Usage: npm run bench -- [FLAG]...
  --k0sctl PATH              Without it, k0sctl is left out
  --k0s PATH --old-k0s PATH  Two neighbouring minors. Without them, real k0s is left out
  --only ROW,...             Rows, or either half of their names
  --runs N                   Fresh clusters for each tool (1)
  --repeats N                Samples on each cluster of work that changes nothing (3)
  --limit SECONDS            Cut off a run of k0sctl
  --workers N                At most this many workers, for a quick trial
  --out FILE                 The JSON that results are merged into (bench.json). Each run's log goes beside it
  --report                   Measure nothing. Print that file's tables, and write its chart beside it as .svg

Rows:
${IDS.map((id) => `  ${id}`).join('\n')}`;

function readFlags() {
  const text = { type: 'string' } as const;
  const options = {
    ...{ k0sctl: text, k0s: text, 'old-k0s': text, only: text, limit: text, workers: text },
    runs: { ...text, default: '1' },
    repeats: { ...text, default: '3' },
    out: { ...text, default: 'bench.json' },
    report: { type: 'boolean' },
    help: { type: 'boolean' },
  } as const;
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return fail(`${messageOf(error)}\n\n${USAGE}`);
  }
}

const flags = readFlags();
const out = givenPath(flags.out);

function count(flag: 'runs' | 'repeats' | 'limit' | 'workers'): number | undefined {
  const value = flags[flag];
  if (value === undefined) return undefined;
  return /^[1-9]\d*$/.test(value) ? Number(value) : fail(`--${flag} takes a whole number above 0.`);
}

async function readSettings(): Promise<Settings> {
  const only = flags.only?.split(',');
  const matches = (id: string, name: string): boolean => [id, ...id.split('/')].includes(name);
  const unknown = only?.find((name) => !IDS.some((id) => matches(id, name)));
  if (unknown !== undefined) fail(`There is no row "${unknown}".\n\n${USAGE}`);

  const binary = (flag: 'k0s' | 'old-k0s'): ReturnType<typeof realBinary> =>
    realBinary(givenProgram(flag, flags[flag] ?? fail('Give both --k0s and --old-k0s.')));
  const real =
    (flags.k0s ?? flags['old-k0s']) ? { old: await binary('old-k0s'), new: await binary('k0s') } : undefined;
  const k0sctl = flags.k0sctl && givenProgram('k0sctl', flags.k0sctl);
  const versions = {
    ...(k0sctl && { k0sctl: /version: (\S+)/.exec((await execa(k0sctl, ['version'])).stdout)?.[1] ?? '' }),
    ...(real && { k0s: `${real.old.version} to ${real.new.version}` }),
  };
  return {
    k0sctl,
    real,
    repeats: count('repeats') ?? 1,
    limitSeconds: count('limit'),
    wants: (id) => only?.some((name) => matches(id, name)) ?? true,
    recorder: new Recorder(out, versions),
  };
}

async function bench(settings: Settings): Promise<void> {
  const [runs = 1, most = Infinity] = [count('runs'), count('workers')];
  const tools: Tool[] = settings.k0sctl ? ['k0sway', 'k0sctl', 'floor'] : ['k0sway', 'floor'];
  const suites = SUITES.filter(({ real }) => !real || settings.real);
  await runStartUp(settings);
  for (let run = 0; run < runs; run++) {
    for (const suite of suites) {
      for (const tool of tools) {
        const sized = { ...suite, workers: Math.min(suite.workers, most) };
        await runSuite(sized, tool, settings).catch((error: unknown) => {
          console.error(`${suite.name} ${tool}: ${messageOf(error)}`);
          process.exitCode = 1;
        });
      }
    }
  }
}

function report(): void {
  if (!existsSync(out)) fail(`Nothing has been measured into ${out}.`);
  const results = readResults(out);
  const rows = summarise(results, IDS);
  console.log(tables(results, rows));
  if (flags.report) writeFileSync(`${out.replace(/\.json$/, '')}.svg`, chart(rows));
}

if (flags.help) console.log(USAGE);
else {
  if (!flags.report) await bench(await readSettings());
  report();
}
