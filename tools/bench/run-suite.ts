import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { CLI } from '../cli.js';
import type { Binaries } from './binaries.js';
import { floor } from './floor.js';
import { Lab } from './lab.js';
import { measure } from './measure.js';
import type { Recorder, Sample, Tool } from './results.js';
import { ROUND_TRIP_MS, type Suite, WORK, type Work, type WorkName } from './suites.js';

export interface Settings {
  k0sctl?: string;
  real?: Binaries;
  /** How often work that changes nothing is measured on one cluster. */
  repeats: number;
  /** For each run of k0sctl. */
  limitSeconds?: number;
  wants: (id: string) => boolean;
  recorder: Recorder;
}

const K0SCTL_LOG = '.cache/k0sctl/k0sctl.log';
const K0SWAY_LOG = '.k0sway/bench/logs/run-1.log';

/** Takes one tool through the wanted rows of a suite, on fresh hosts. */
export async function runSuite(suite: Suite, tool: Tool, settings: Settings): Promise<void> {
  const idOf = (name: WorkName): string => `${name}/${suite.name}`;
  const rows = suite.work.filter((name) => takesPart(suite, name, tool) && settings.wants(idOf(name)));
  if (rows.length === 0) return;
  const first = suite.setUp ?? suite.work[0] ?? 'install';
  const hosts = `${suite.real ? 'real k0s' : 'stand-in'} ${suite.controllers} + ${suite.workers}`;

  await Lab.use(suite, settings.real, async (lab) => {
    for (const name of new Set([first, ...rows])) {
      const work: Work = WORK[name];
      if (tool !== 'floor') await prepare(lab, work);
      for (let left = work.movesTo || work.ballastBytes ? 1 : settings.repeats; left > 0; left--) {
        const { log, ...sample } = await (tool === 'floor'
          ? floor(lab, work.movesTo ?? 'old')
          : run(lab, work, tool, settings));
        if (rows.includes(name)) settings.recorder.add(idOf(name), `${work.title}, ${hosts}`, tool, sample);
        if (rows.includes(name)) settings.recorder.keepLog(idOf(name), tool, log);
        if (sample.cutOff && work.movesTo)
          return console.error('The cluster is unfinished, so its suite ends here.');
      }
    }
  });
}

function takesPart(suite: Suite, name: WorkName, tool: Tool): boolean {
  if (tool === 'floor') return suite.floors?.includes(name) ?? false;
  return tool in WORK[name] && tool === (suite.only ?? tool);
}

async function prepare(
  lab: Lab,
  { latencyMs = ROUND_TRIP_MS, movesTo, options, ballastBytes }: Work,
): Promise<void> {
  await lab.setLatency(latencyMs);
  if (movesTo) await lab.declare(movesTo, options);
  if (!ballastBytes) return;
  const script = `mkdir -p /var/lib/k0s/images && head -c ${ballastBytes} /dev/urandom >/var/lib/k0s/images/ballast`;
  await Promise.all(lab.names('controller').map((host) => lab.sh(host, script)));
}

/** Commands are counted in the log that each tool keeps of its run. */
async function run(
  lab: Lab,
  work: Work,
  tool: 'k0sctl' | 'k0sway',
  settings: Settings,
): Promise<Sample & { log: string }> {
  const { dir, uplink } = lab;
  const isK0sctl = tool === 'k0sctl';
  const program = isK0sctl ? [settings.k0sctl ?? tool] : [process.execPath, CLI];
  const command = [...program, ...(work[tool] ?? []), `--config=${tool}.yaml`];
  await rm(join(dir, isK0sctl ? K0SCTL_LOG : dirname(K0SWAY_LOG)), { force: true, recursive: true });
  uplink.sent = uplink.received = 0;

  const sample = await measure({
    command,
    dir,
    limitSeconds: isK0sctl ? settings.limitSeconds : undefined,
  });
  const log = await readFile(join(dir, isK0sctl ? K0SCTL_LOG : K0SWAY_LOG), 'utf8');
  const commands = log.match(isK0sctl ? /executing command/g : / [a-z-]+: exit \d+ after \d+ ms$/gm);
  return {
    ...sample,
    log,
    commands: commands?.length,
    bytesSent: uplink.sent,
    bytesReceived: uplink.received,
  };
}
