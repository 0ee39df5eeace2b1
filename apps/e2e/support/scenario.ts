import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { noContainers } from './environment.js';
import { type Layout, Testbed } from './testbed.js';

/** A story on one set of hosts. Its tests run in order, each on what the one before left. */
export function scenario(
  name: string,
  layout: Layout,
  tests: (bed: Testbed) => void,
  runs = true,
  independent = false,
) {
  describe.skipIf(noContainers || !runs)(name, () => {
    const bed = new Testbed();
    beforeAll(async () => void (await bed.start(layout)));
    afterAll(() => bed.stop());
    let broken = false;
    beforeEach(({ skip, onTestFailed }) => {
      skip(broken, 'an earlier part of the story failed');
      onTestFailed(() => void (broken = !independent));
    });
    tests(bed);
  });
}

/** Cases on the cluster that `setUp` builds. One that fails may have wrecked it, so the next gets new hosts. */
export function cases(
  name: string,
  layout: Layout,
  setUp: (bed: Testbed) => Promise<unknown>,
  tests: (bed: Testbed) => void,
) {
  describe.skipIf(noContainers)(name, () => {
    const bed = new Testbed();
    let sound = false;
    beforeEach(async ({ onTestFailed }) => {
      onTestFailed(() => void (sound = false));
      if (sound) return;
      await bed.stop();
      await setUp(await Object.assign(bed, new Testbed()).start(layout));
      sound = true;
    });
    afterAll(() => bed.stop());
    tests(bed);
  });
}
