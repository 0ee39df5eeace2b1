import { expect, it } from 'vitest';
import { REAL } from '../support/environment.js';
import { type Case, chooseCases, chooseOperations, EXTENT, SEED } from '../support/fault-choice.js';
import { runWithFault, stepsOf } from '../support/fault-injection.js';
import { type Operation, OPERATIONS } from '../support/fault-operations.js';
import { scenario } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

/** Most of a case is waiting, so several clusters take cases at once. */
const CLUSTERS = EXTENT === 'sample' ? 1 : 3;
const NAMES = await chooseOperations(Object.keys(OPERATIONS));
console.log(`The faults are chosen by K0SWAY_TEST_SEED=${SEED}.`);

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
    await expect
      .poll(stillServing, { timeout: REAL ? 240_000 : 60_000, interval: 500, message: label })
      .toEqual([]);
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
  `a fault in any step, by seed ${SEED},`,
  { controllers: 3 * CLUSTERS, workers: 2 * CLUSTERS },
  (bed) => {
    let clusters: Testbed[];

    it.for(NAMES)(
      'of %s leaves hosts serving, and the next run converges',
      { timeout: 4 * 3_600_000 },
      async (name, { annotate, task }) => {
        clusters ??= await bed.split(CLUSTERS);
        const operation = OPERATIONS[name]!;
        await operation.arrange(clusters[0]!);
        const queue = await chooseCases((await stepsOf(clusters[0]!, operation)).length, name.length);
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

        Object.assign(task.meta, { cases: total, held: total - failures.length });
        await annotate(`${total - failures.length} of ${total} cases held`);
        expect(failures).toEqual([]);
      },
    );
  },
  true,
  true,
);
