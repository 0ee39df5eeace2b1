import { readFile } from 'node:fs/promises';
import { createConnector, type Transport } from '@k0sway/transport';
import pMap from 'p-map';
import { quote } from 'shlex';
import { stringify } from 'yaml';
import type { Lab } from './lab.js';
import type { Sample } from './results.js';
import type { Age } from './suites.js';

const SCRIPT = await readFile(new URL('floor.sh', import.meta.url), 'utf8');
const FIRST = 'controller-1';
const TIMEOUT_MS = 600_000;

type On = (host: string, words: readonly string[], input?: string) => Promise<string>;

/** Installs the old k0s or upgrades to the new one, with no login, no latency and no safety checks. */
export async function floor(lab: Lab, age: Age): Promise<Sample & { log: string }> {
  const { url, sha256, version } = await lab.offer(age);
  await lab.setLatency(0);
  const connector = createConnector();
  const { hosts, keyPath, knownHostsFile } = lab.sandbox;
  const login = { address: '127.0.0.1', keyPath, options: { UserKnownHostsFile: knownHostsFile } };
  const transports = new Map(
    hosts.map(({ name, port }) => [name, connector.open({ type: 'ssh', port, ...login })]),
  );
  let log = '';
  const on: On = async (host, words, input) => {
    const since = Date.now();
    const output = await call(transports.get(host), words, input);
    log += `${new Date().toISOString()} ${host}: ${words[0]} after ${Date.now() - since} ms\n`;
    return output;
  };
  try {
    await Promise.all([...transports.values()].map((transport) => call(transport, ['true'])));
    const startedAt = performance.now();
    await (age === 'old' ? install : upgrade)(lab, on, (host) => on(host, ['fetch', url, sha256]), version);
    return { seconds: (performance.now() - startedAt) / 1000, log };
  } finally {
    await connector.close();
  }
}

async function call(host: Transport | undefined, words: readonly string[], stdin?: string): Promise<string> {
  const script = `set -- ${words.map(quote).join(' ')}\n${SCRIPT}`;
  const result = await host?.run({ script, stdin, timeoutMs: TIMEOUT_MS });
  if (result?.exitCode !== 0) throw new Error(`${words.join(' ')} failed: ${result?.stderr}`);
  return result.stdout;
}

/** The first controller has the machine to itself until it starts. Each other host waits only for its token. */
async function install(
  lab: Lab,
  on: On,
  fetch: (host: string) => Promise<string>,
  version: string,
): Promise<void> {
  const [others, workers] = [lab.names('controller').slice(1), lab.names('worker')];
  const flags = lab.spec.hosts[0]?.installFlags ?? [];
  const config = stringify(lab.spec.k0s.config);
  const prepare = async (host: string): Promise<void> => {
    await fetch(host);
    const role = workers.includes(host) ? ['worker'] : ['controller', ...flags];
    await on(host, ['install', ...role, ...(host === FIRST ? [] : ['--token-file=/root/token'])], config);
  };

  await prepare(FIRST);
  const founded = on(FIRST, ['start', 'controller']);
  const tokens = {
    controller: founded.then(() => on(FIRST, ['token', 'controller'])),
    worker: founded.then(() => on(FIRST, ['token', 'worker'])),
  };
  const join = async (host: string, role: keyof typeof tokens, turn?: Promise<void>): Promise<void> => {
    const [token] = await Promise.all([tokens[role], prepare(host), turn]);
    await on(host, ['start', role], token);
  };
  await Promise.all([
    others.reduce((turn, host) => join(host, 'controller', turn), Promise.resolve()),
    Promise.all(workers.map((host) => join(host, 'worker'))).then(() =>
      on(FIRST, ['await_nodes', String(workers.length), version]),
    ),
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
