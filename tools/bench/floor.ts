import { readFile } from 'node:fs/promises';
import pMap from 'p-map';
import { quote } from 'shlex';
import { stringify } from 'yaml';
import type { Lab } from './lab.js';
import type { Sample } from './results.js';
import type { Age } from './suites.js';

const SCRIPT = await readFile(new URL('floor.sh', import.meta.url), 'utf8');
const FIRST = 'controller-1';

type On = (host: string, words: readonly string[], input?: string) => Promise<string>;

/** Installs the old k0s or upgrades to the new one, with no SSH, no latency and no safety checks. */
export async function floor(lab: Lab, age: Age): Promise<Sample & { log: string }> {
  let log = '';
  const { url, sha256, version } = await lab.offer(age);
  const on: On = async (host, words, input) => {
    const since = Date.now();
    const output = await lab.sh(host, ['sh', '-c', SCRIPT, 'floor', ...words].map(quote).join(' '), input);
    log += `${new Date().toISOString()} ${host}: ${words[0]} after ${Date.now() - since} ms\n`;
    return output;
  };
  const fetch = (host: string): Promise<string> => on(host, ['fetch', url, sha256]);
  const startedAt = performance.now();
  await (age === 'old' ? install : upgrade)(lab, on, fetch, version);
  return { seconds: (performance.now() - startedAt) / 1000, log };
}

/** The first controller has the machine to itself for its download. The others fetch while it starts. */
async function install(
  lab: Lab,
  on: On,
  fetch: (host: string) => Promise<string>,
  version: string,
): Promise<void> {
  const [others, workers] = [lab.names('controller').slice(1), lab.names('worker')];
  const start = ['start', 'controller', ...(lab.spec.hosts[0]?.installFlags ?? [])];
  const configure = (host: string): Promise<string> =>
    on(host, ['configure'], stringify(lab.spec.k0s.config));

  await Promise.all([fetch(FIRST), configure(FIRST)]);
  await Promise.all([on(FIRST, start), ...others.map(configure), ...[...others, ...workers].map(fetch)]);

  const joinControllers = async (token: string): Promise<void> => {
    for (const host of others) await on(host, start, token);
  };
  const joinWorkers = async (token: string): Promise<void> => {
    await Promise.all(workers.map((host) => on(host, ['start', 'worker'], token)));
    await on(FIRST, ['await_nodes', String(workers.length), version]);
  };
  await Promise.all([
    on(FIRST, ['token', 'controller']).then(joinControllers),
    on(FIRST, ['token', 'worker']).then(joinWorkers),
  ]);
}

/** Controllers one at a time, and workers a tenth at a time, which is what both tools' files ask for by default. */
async function upgrade(
  lab: Lab,
  on: On,
  fetch: (host: string) => Promise<string>,
  version: string,
): Promise<void> {
  await Promise.all(lab.sandbox.hosts.map(({ name }) => fetch(name)));
  for (const host of lab.names('controller')) await on(host, ['restart', 'controller']);
  const workers = lab.names('worker');
  const takeTurn = async (host: string): Promise<void> => {
    await on(FIRST, ['drain', host]);
    await on(host, ['restart', 'worker']);
    await on(FIRST, ['readmit', host, version]);
  };
  await pMap(workers, takeTurn, { concurrency: Math.max(1, Math.floor(workers.length / 10)) });
}
