import { expect, it } from 'vitest';
import { patiently, SLOW } from '../support/environment.js';
import { scenario } from '../support/scenario.js';
import { outcomes } from '../support/testbed.js';

const workers = Number(process.env.K0SWAY_TEST_WORKERS ?? 3);

scenario(
  'one slow or dead host among others',
  { controllers: 3, workers },
  (bed) => {
    /** Packets vanish, as they do for a machine without power. Only a time limit would end the wait. */
    const silence = (name: string) => {
      bed.host(name).ssh.options.ConnectTimeout = '3600';
      return bed.sh(name, 'iptables -A INPUT -p tcp --dport 22 -j DROP');
    };

    it('joins every other host while one is stuck', async () => {
      const stuck = 'until test -e /root/go-on; do sleep 0.2; done';
      bed.host('worker-1').hooks = { install: { before: [stuck] } };

      const applied = bed.ok('apply');
      await expect.poll(() => bed.nodes().catch(() => []), patiently).toHaveLength(workers - 1);
      await expect.poll(() => bed.members(), patiently).toHaveLength(3);
      await bed.sh('worker-1', 'touch /root/go-on');

      expect((await applied).ready).toBe(true);
    });

    it('restarts one worker without waiting for another that is silent', async () => {
      await silence('worker-1');
      const result = await bed.ok('restart', '--host', 'worker-2', '--yes');
      expect(outcomes(result)).toMatchObject({ 'worker-1': 'skipped', 'worker-2': 'changed' });
    });

    it('runs kubectl without waiting for a controller that is silent', async () => {
      await silence('controller-1');
      const { stdout } = await bed.text('kubectl', '--', 'get', '--raw', '/readyz');
      expect(stdout).toBe('ok');
    });
  },
  SLOW,
);
