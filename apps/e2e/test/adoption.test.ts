import { execa } from 'execa';
import { expect, it } from 'vitest';
import { K0SCTL, REAL, VERSIONS } from '../support/environment.js';
import { chart, chartRepository, configMap } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, outcomes } from '../support/testbed.js';

scenario(
  'a cluster that k0sctl built',
  { controllers: 3, workers: 2, age: 'old' },
  (bed) => {
    it('is adopted from its unchanged file, with no restart', async () => {
      delete bed.spec.options;
      const helm = {
        repositories: [await chartRepository(bed)],
        charts: [chart('first', { values: 'greeting: hello\n' })],
      };
      bed.spec.k0s.config.spec.extensions = { helm };
      bed.documents = [configMap('loose')];
      bed.host('controller-2').environment = { COLOUR: 'dark red' };
      Object.assign(bed.host('worker-1'), {
        privateAddress: bed.sandbox.host('worker-1').address,
        installFlags: ['--labels="b=2,a=1"', '--kubelet-extra-args "--max-pods=50"', '--debug'],
        files: [{ src: await bed.write('motd', 'hello\n'), dstDir: '/etc/greetings', perm: '0640' }],
      });
      bed.apiVersion = 'k0sctl.k0sproject.io/v1beta1';
      const env = { ...bed.environment, SSH_KNOWN_HOSTS: bed.sandbox.knownHostsFile };
      await execa(K0SCTL!, ['apply', '-c', await bed.save()], { env, extendEnv: false });
      const before = await bed.pids();

      const { steps } = await bed.ok('plan');
      await bed.ok('apply');

      expect(steps.map(({ id }: Json) => id)).toEqual(bed.names.map((name) => `${name}/record`));
      expect(await bed.pids()).toEqual(before);
      await bed.ok('drift');
    });

    it('is left alone while k0sctl holds its lock', async () => {
      bed.use(VERSIONS.new, await bed.binary('new'));
      await bed.sh('controller-2', 'printf laptop-4242 >/tmp/k0sctl.lock');
      expect(await bed.run('upgrade')).toMatchObject({
        exitCode: 4,
        error: { code: 'locked', message: expect.stringContaining('laptop-4242') },
      });
      await bed.sh('controller-2', 'touch -d "1 minute ago" /tmp/k0sctl.lock');
    });

    it('is then upgraded', async () => {
      expect(new Set(Object.values(outcomes(await bed.ok('apply'))))).toEqual(new Set(['upgraded']));
      expect(new Set(Object.values(await bed.runningVersions()))).toEqual(new Set([VERSIONS.new]));
    });
  },
  REAL && K0SCTL !== undefined,
);
