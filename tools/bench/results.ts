import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';

/** `floor` is the least that the work can take: a plain script, or bare Node. */
export type Tool = 'k0sctl' | 'k0sway' | 'floor';

export interface Sample {
  seconds: number;
  /** The run was ended at the limit, so every figure is a lower bound. */
  cutOff?: boolean;
  cpuSeconds?: number;
  peakBytes?: number;
  commands?: number;
  bytesSent?: number;
  bytesReceived?: number;
}

export interface Row {
  title: string;
  samples: Partial<Record<Tool, Sample[]>>;
}

export interface Results {
  machine: string;
  versions: Record<string, string>;
  rows: Record<string, Row>;
}

export function readResults(path: string): Results {
  return JSON.parse(readFileSync(path, 'utf8')) as Results;
}

/** Saves each sample at once. A tool's samples for a row replace those of an earlier invocation. */
export class Recorder {
  readonly #begun = new Set<string>();

  constructor(
    private readonly path: string,
    private readonly versions: Results['versions'],
  ) {}

  add(id: string, title: string, tool: Tool, sample: Sample): void {
    const { rows = {}, versions } = existsSync(this.path) ? readResults(this.path) : ({} as Partial<Results>);
    const samples = rows[id]?.title === title ? rows[id].samples : {};
    const key = `${id} ${tool}`;
    const earlier = this.#begun.has(key) ? (samples[tool] ?? []) : [];
    this.#begun.add(key);
    rows[id] = { title, samples: { ...samples, [tool]: [...earlier, sample] } };
    const results: Results = { machine: machine(), versions: { ...versions, ...this.versions }, rows };
    writeFileSync(this.path, `${JSON.stringify(results, null, 2)}\n`);
    console.error(`${key}: ${sample.cutOff ? 'more than ' : ''}${sample.seconds.toFixed(3)} s`);
  }

  /** The profile of a row's last run: when each of its commands ended, and how long it took. */
  keepLog(id: string, tool: Tool, log: string): void {
    const folder = `${this.path.replace(/\.json$/, '')}.logs`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${id.replace('/', '.')}.${tool}.log`), log);
  }
}

function machine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, Node ${process.version}`;
}
