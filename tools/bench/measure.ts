import { execa } from 'execa';
import type { Sample } from './results.js';

export interface Invocation {
  command: readonly string[];
  /** Its working folder and its home. */
  dir: string;
  limitSeconds?: number;
}

/** Bash times it to the millisecond, without the cost of spawning from here. GNU time adds the memory. */
const STOPWATCH = ['--quiet', '--format=%M', 'bash', '-c', 'TIMEFORMAT="%R %U %S"; time "$@" 2>&1', 'bash'];

/** Runs a program to its end or the limit. A failure throws, so that it is never taken for speed. */
export async function measure({ command, dir, limitSeconds }: Invocation): Promise<Sample> {
  const limit = limitSeconds ? ['timeout', '--foreground', '--signal=KILL', String(limitSeconds)] : [];
  const { stdout, stderr, failed } = await execa('/usr/bin/time', [...STOPWATCH, ...limit, ...command], {
    cwd: dir,
    env: { PATH: process.env['PATH'], HOME: dir },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  const [seconds = NaN, user = NaN, system = NaN, kibibytes = NaN] = stderr
    .split(/\s+/)
    .slice(-4)
    .map(Number);
  const cutOff = failed && seconds >= (limitSeconds ?? Infinity);
  if (failed && !cutOff) {
    throw new Error(`${command.join(' ')} failed:\n${stdout.split('\n').slice(-25).join('\n') || stderr}`);
  }
  return {
    seconds,
    ...(cutOff && { cutOff }),
    cpuSeconds: user + system,
    peakBytes: kibibytes * 1024,
  };
}
