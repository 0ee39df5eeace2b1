import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { REAL } from '../support/environment.js';
import { type Fault, FAULTS, runWithFault, stepsOf } from '../support/fault-injection.js';
import { type Operation, OPERATIONS } from '../support/fault-operations.js';
import { type Json, scenario, type Testbed } from '../support/testbed.js';

/** `all` runs every fault in every step, on three clusters at once. Otherwise it seeds a sample. */
const CHOICE = process.env.K0SWAY_TEST_FAULTS ?? '1';
const EVERY_CASE = CHOICE === 'all';
const CLUSTERS = EVERY_CASE ? 3 : 1;

const NAMES = Object.keys(OPERATIONS);
const [otherOperation] = await fc.sample(fc.constantFrom(...NAMES.filter((name) => name !== 'upgrade')), {
  seed: Number(CHOICE) || 0,
  numRuns: 1,
});

interface Case {
  position: number;
  fault: Fault;
  delayMs: number;
}

async function casesFor(steps: number, salt: number): Promise<Case[]> {
  const seed = (Number(CHOICE) || 0) * 100 + salt;
  const delays = await fc.sample(fc.integer({ min: 0, max: 150 }), {
    seed,
    numRuns: steps * FAULTS.length,
    plugins: [fc.unbiased()],
  });
  const all = delays.map((delayMs, index) => ({
    position: index % steps,
    fault: FAULTS[Math.floor(index / steps)]!,
    delayMs,
  }));
  return EVERY_CASE
    ? all
    : await fc.sample(fc.constantFrom(...all), { seed, numRuns: 1, plugins: [fc.unbiased()] });
}

async function tryCase(bed: Testbed, operation: Operation, { position, fault, delayMs }: Case) {
  await operation.arrange(bed);
  bed.converged = false;
  const step = (await stepsOf(bed, operation))[position]!;
  const label = `${fault} in ${step.id}`;

  expect(await runWithFault(bed, operation, step, fault, delayMs), `${label} never struck`).toBe(true);

  if (operation.serving) {
    const stillServing = async () => {
      const { hosts } = await bed.run('status');
      const staying = hosts.filter(({ name }: Json) => !bed.host(name).reset);
      const healthy = staying.filter(
        ({ service, apiReady }: Json) => service === 'running' && apiReady !== false,
      );
      const versions = [bed.spec.k0s.version, bed.previousVersion];
      return staying.filter((host: Json) => !healthy.includes(host) || !versions.includes(host.version));
    };
    await expect.poll(stillServing, { timeout: 60_000, interval: 500, message: label }).toEqual([]);
  }
  const again = await bed.run(...operation.words(bed));
  // A recovery that had got far enough needs only the apply.
  if (again.error?.code !== 'quorum-alive') expect(again.error?.message, label).toBeUndefined();
  if (operation.words(bed)[0] === 'recover')
    expect((await bed.run('apply')).error?.message, label).toBeUndefined();
  // An apply ends by seeing for itself that nothing differs.
  if (['restart', 'reboot'].includes(operation.words(bed)[0]!))
    expect((await bed.run('drift')).differences, label).toEqual([]);
  bed.converged = !bed.spec.hosts.some(({ reset }: Json) => reset);
}

scenario(
  'a fault in any step',
  { controllers: 3 * CLUSTERS, workers: 2 * CLUSTERS },
  (bed) => {
    let clusters: Testbed[];

    it.for(EVERY_CASE ? NAMES : ['upgrade', otherOperation!])(
      'of %s leaves hosts serving, and the next run converges',
      { timeout: 3_600_000 },
      async (name, { annotate }) => {
        clusters ??= await bed.split(CLUSTERS);
        const operation = OPERATIONS[name]!;
        await operation.arrange(clusters[0]!);
        const queue = await casesFor((await stepsOf(clusters[0]!, operation)).length, name.length);
        const total = queue.length;
        const failures: string[] = [];

        await Promise.all(
          clusters.map(async (cluster, index) => {
            let arranged = index === 0;
            for (let next = queue.shift(); next; next = queue.shift(), arranged = false) {
              await tryCase(
                cluster,
                arranged ? { ...operation, arrange: async () => undefined } : operation,
                next,
              ).catch(async (error) => {
                failures.push(`${error.message} ${JSON.stringify(error.actual) ?? ''}`);
                // The whole matrix takes long enough for this to be worth seeing early.
                console.error(failures.at(-1));
                cluster.converged = false;
                await Promise.all(cluster.names.map((host) => bed.sandbox.rebuild(host)));
              });
            }
          }),
        );

        await annotate(`${total - failures.length} of ${total} cases held`);
        expect(failures).toEqual([]);
      },
    );
  },
  !REAL,
  true,
);
