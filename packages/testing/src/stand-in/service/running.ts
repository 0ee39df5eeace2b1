import { existsSync, rmSync } from 'node:fs';
import type { Build } from '../build.js';
import type { ClusterSpec } from '../config.js';
import type { Storage } from '../datastore/storage.js';
import { readJson, writeAtomically } from '../files.js';
import { log } from '../output.js';

export const RUN_DIR = '/run/k0s';
const RUN_FILE = `${RUN_DIR}/stand-in.json`;
const CRASH_DELAY_MS = 700;

/** What other commands learn of the running service, as real ones do through its socket. */
export interface Running {
  pid: number;
  version: string;
  /** From the role on. */
  argv: string[];
  controller?: { configPath: string; spec: ClusterSpec; storage: Storage; isSingle: boolean };
}

export function findRunning(): Running | undefined {
  const running = existsSync(RUN_FILE) ? readJson<Running>(RUN_FILE) : undefined;
  return running && existsSync(`/proc/${running.pid}/exe`) ? running : undefined;
}

export function runningController(): NonNullable<Running['controller']> {
  const controller = findRunning()?.controller;
  if (!controller) throw new Error('k0s is not running as a controller');
  return controller;
}

export function beginService(build: Build, controller?: Running['controller']): void {
  if (build.faults.start === 'fails') throw new Error('failed to start on request');
  if (findRunning()) throw new Error('an instance of k0s is already running');
  const running: Running = {
    pid: process.pid,
    version: build.version,
    argv: process.argv.slice(2),
    controller,
  };
  writeAtomically(RUN_FILE, JSON.stringify(running));
  process.on('exit', () => rmSync(RUN_FILE, { force: true }));
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => process.exit(0));
  log('info', `Starting the stand-in for k0s ${build.version}`);
}

export function announceReady(build: Build): void {
  log('info', 'Started');
  if (build.faults.start !== 'crashes') return;
  setTimeout(() => {
    log('error', 'crashed on request');
    process.exit(2);
  }, CRASH_DELAY_MS);
}
