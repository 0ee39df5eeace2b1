import { execa } from 'execa';
import * as fc from 'fast-check';
import { type Fault, FAULTS } from './fault-injection.js';

const EXTENTS = ['sample', 'each-step', 'all'];

/** `sample` takes one case of the upgrade and one of another operation. `each-step` takes one fault in every step. */
export const EXTENT = process.env.K0SWAY_TEST_FAULTS || 'sample';
if (!EXTENTS.includes(EXTENT))
  throw new Error(`K0SWAY_TEST_FAULTS is one of ${EXTENTS.join(', ')}, not ${EXTENT}`);

async function seedOfCommit() {
  const { stdout, failed } = await execa({ reject: false })`git rev-parse HEAD`;
  return failed ? 1 : parseInt(stdout.slice(0, 6), 16);
}

export const SEED = process.env.K0SWAY_TEST_SEED
  ? Number(process.env.K0SWAY_TEST_SEED)
  : await seedOfCommit();
if (!Number.isInteger(SEED)) throw new Error('K0SWAY_TEST_SEED is not a whole number');

export interface Case {
  position: number;
  fault: Fault;
  delayMs: number;
}

function draw(limit: number, count: number, salt: number) {
  const options = { seed: SEED * 100 + salt, numRuns: count, plugins: [fc.unbiased()] };
  return fc.sample(fc.nat(limit - 1), options);
}

export async function chooseOperations(names: string[]) {
  if (EXTENT !== 'sample') return names;
  const others = names.filter((name) => name !== 'upgrade');
  return ['upgrade', others[(await draw(others.length, 1, 0))[0]!]!];
}

export async function chooseCases(steps: number, salt: number): Promise<Case[]> {
  const delays = await draw(150, steps * FAULTS.length, salt);
  const all = delays.map((delayMs, index) => ({
    position: index % steps,
    fault: FAULTS[Math.floor(index / steps)]!,
    delayMs,
  }));
  const [pick] = await draw(all.length, 1, salt + 50);
  if (EXTENT === 'sample') return [all[pick!]!];
  const inTurn = ({ position, fault }: Case) => fault === FAULTS[(position + pick!) % FAULTS.length];
  return EXTENT === 'all' ? all : all.filter(inTurn);
}
