import type { Tool } from './results.js';

export const ROUND_TRIP_MS = 50;

export interface Work {
  title: string;
  /** The command lines. A tool without one does not take part. */
  k0sctl?: readonly string[];
  k0sway: readonly string[];
  /** It moves the cluster to this k0s, so later work builds on it. Other work can be repeated. */
  movesTo?: Age;
  latencyMs?: number;
  /** Added to `spec.options` in k0sway's file. */
  options?: object;
  /** Random bytes put where `k0s backup` finds them. */
  ballastBytes?: number;
}

export type Age = 'old' | 'new';

const APPLY = { k0sctl: ['apply'], k0sway: ['apply'] };
const PLAN = { k0sctl: ['apply', '--dry-run'], k0sway: ['plan'] };

export const WORK = {
  install: { title: 'Install', ...APPLY, movesTo: 'old' },
  noop: { title: 'Nothing to change', ...APPLY },
  plan: { title: 'Plan', ...PLAN },
  'noop-near': { title: 'Nothing to change, no latency', ...APPLY, latencyMs: 0 },
  'plan-near': { title: 'Plan, no latency', ...PLAN, latencyMs: 0 },
  status: { title: 'Status', k0sway: ['status'] },
  drift: { title: 'Drift', k0sway: ['drift'] },
  upgrade: { title: 'Upgrade', ...APPLY, movesTo: 'new' },
  // k0sctl always takes one worker at a time, so the report sets its `upgrade` against this.
  'upgrade-singly': {
    title: 'Upgrade, one worker at a time',
    k0sway: ['apply'],
    movesTo: 'new',
    options: { maxUnavailable: 1 },
  },
  backup: {
    title: '100 MB backup',
    k0sctl: ['backup', '--output=backup.tar.gz'],
    k0sway: ['backup', '--out=backup.tar.gz'],
    ballastBytes: 100e6,
  },
  upload: { title: 'Install a 250 MB binary through 100 Mbit/s', ...APPLY, movesTo: 'old' },
} satisfies Record<string, Work>;

export type WorkName = keyof typeof WORK;

/** Work done in a row on one set of fresh hosts for each tool. */
export interface Suite {
  name: string;
  real?: boolean;
  controllers: number;
  workers: number;
  /** Builds the cluster without being measured. */
  setUp?: WorkName;
  work: readonly WorkName[];
  floors?: readonly WorkName[];
  /** Where fewer than both tools take part. */
  only?: Tool;
  /** The binary starts on the operator's machine, and not on a server beside the hosts. */
  upload?: { binaryBytes: number; bitsPerSecond: number };
}

const SMALL = { controllers: 3, workers: 2 };
const LARGE = { controllers: 3, workers: 20 };
const LIFE = ['install', 'noop', 'plan', 'noop-near', 'plan-near', 'upgrade'] as const;
const FLOORS = ['install', 'upgrade'] as const;
const SINGLY = { ...LARGE, setUp: 'install', work: ['upgrade-singly'] } as const;

export const SUITES: readonly Suite[] = [
  { name: 'real-5', real: true, ...SMALL, work: [...LIFE, 'backup'], floors: FLOORS },
  { name: 'real-23', real: true, ...LARGE, work: LIFE, floors: FLOORS },
  { name: 'real-23', real: true, ...SINGLY },
  { name: 'stand-in-23', ...LARGE, work: LIFE, floors: FLOORS },
  { name: 'stand-in-23', ...SINGLY },
  {
    name: 'stand-in-20',
    controllers: 1,
    workers: 19,
    work: ['upload'],
    upload: { binaryBytes: 250e6, bitsPerSecond: 100e6 },
  },
  {
    name: 'stand-in-100',
    controllers: 3,
    workers: 97,
    work: ['install', 'noop', 'status', 'drift'],
    only: 'k0sway',
  },
];
