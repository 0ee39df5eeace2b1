import { expect, it } from 'vitest';
import { REAL, VERSIONS } from '../support/environment.js';
import { releaseFolder } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json } from '../support/testbed.js';

scenario(
  'an upgrade by Autopilot',
  { controllers: 1, workers: 1, age: 'old' },
  (bed) => {
    it('is handed over with digests, left, followed again, and recorded', async () => {
      // Autopilot knows a controller by its system's name, whatever its node is called.
      await bed.sh('controller-1', 'hostname otherwise');
      await bed.ok('apply');
      bed.use(VERSIONS.new, await bed.binary('new'));
      expect(await bed.run('upgrade', '--strategy', 'autopilot')).toMatchObject({
        exitCode: 4,
        error: { code: 'not-for-autopilot' },
      });
      bed.spec.k0s.mirror = await bed.sandbox.serve(await releaseFolder(bed, 'new'));
      bed.spec.hosts.forEach((host: Json) => delete host.k0sBinaryPath);

      const refused = await bed.withEdit(
        (spec) => (spec.k0s.sha256 = '0'.repeat(64)),
        () => bed.run('upgrade', '--strategy', 'autopilot'),
      );
      expect(refused.error.code).toBe('digest-mismatch');
      expect(await bed.get('/apis/autopilot.k0sproject.io/v1beta2/plans/autopilot')).toBeUndefined();

      const { notices } = await bed.ok('upgrade', '--strategy', 'autopilot', '--detach');
      const plan = await bed.get('/apis/autopilot.k0sproject.io/v1beta2/plans/autopilot');
      const { steps } = await bed.ok('upgrade', '--strategy', 'autopilot');

      expect(notices.join()).toContain('not rolled back');
      expect(plan.spec.commands[0].k0supdate.platforms['linux-amd64'].sha256).toMatch(/^[0-9a-f]{64}$/);
      expect(steps.map(({ id }: Json) => id)).toEqual([
        'follow-autopilot',
        'controller-1/record',
        'worker-1/record',
      ]);
      expect(Object.values(await bed.runningVersions())).toEqual([VERSIONS.new, VERSIONS.new]);
      expect(await bed.sh('controller-1', 'ls -A /usr/local/bin')).toBe('k0s');
      await bed.ok('drift');
    });
  },
  REAL,
);
