// With no arguments, runs every workload at each size. `hosts 2000` runs one, as for a profile.
import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Row, Trial } from './trial.js';
import { WORKLOADS } from './workloads.js';

async function runOne(name: keyof typeof WORKLOADS, size: number): Promise<Row[]> {
  const trial = new Trial(size, await mkdtemp(join(tmpdir(), 'k0sway-scale-')));
  await WORKLOADS[name].run(trial).finally(() => rm(trial.directory, { recursive: true }));
  return trial.rows;
}

/** A process of its own gives each size its own peak of memory. */
function runApart(name: string, size: number): Row[] {
  const words = [...process.execArgv, ...process.argv.slice(1), name, String(size)];
  return JSON.parse(execFileSync(process.execPath, words, { encoding: 'utf8' })) as Row[];
}

const [name, size] = process.argv.slice(2);
if (name === undefined) {
  console.table(
    Object.entries(WORKLOADS).flatMap(([key, { sizes }]) => sizes.flatMap((one) => runApart(key, one))),
  );
} else if (Object.hasOwn(WORKLOADS, name) && Number(size) >= 3) {
  console.log(JSON.stringify(await runOne(name as keyof typeof WORKLOADS, Number(size))));
} else {
  console.error('Usage: npm run bench:scale [-- hosts|files SIZE]');
  process.exitCode = 2;
}
