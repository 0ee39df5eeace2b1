import { expect, it } from 'vitest';
import { patiently, REAL, SLOW } from '../support/environment.js';
import { scenario } from '../support/scenario.js';
import { type Json } from '../support/testbed.js';

const FOLLOWED = 'sed -n "s/ *server: //p" /var/lib/k0s/kubelet.conf';

scenario(
  'settings that a kubelet reads as it starts',
  { controllers: 2, workers: 1, bare: true },
  (bed) => {
    const restarts = ({ steps }: Json) =>
      steps.map(({ id }: Json) => id).filter((id: string) => id.includes('/change'));
    const renewal = async () =>
      (await bed.get('/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/worker-1')).spec
        .renewTime;

    it('an edited profile reaches a worker, and a controller that runs pods', async () => {
      bed.host('controller-1').role = 'controller+worker';
      await bed.ok('apply');
      bed.spec.k0s.config.spec.workerProfiles = [{ name: 'default', values: { maxPods: 77 } }];

      expect(restarts(await bed.ok('apply'))).toEqual([
        'controller-1/change',
        'controller-2/change',
        'controller-1/change/after',
        'worker-1/change',
      ]);

      const room = async () =>
        (await bed.get('/api/v1/nodes')).items.map(({ status }: Json) => status.capacity.pods);
      if (REAL) await expect.poll(room, patiently).toEqual(['77', '77']);
      await bed.ok('drift');
    });

    it('the worker moves to a new port before its controller leaves the old one', async () => {
      bed.spec.k0s.config.spec.api = { port: 7443 };

      expect(restarts(await bed.ok('apply'))).toEqual([
        'controller-2/change',
        'worker-1/change',
        'controller-1/change',
      ]);

      expect(await bed.sh('worker-1', FOLLOWED)).toBe(
        `https://${bed.sandbox.host('controller-2').address}:7443`,
      );
      await expect.poll(renewal, patiently).not.toBe(await renewal());
      await bed.ok('drift');
    });

    it('and to an external address', async () => {
      const { address } = bed.sandbox.host('controller-1');
      bed.spec.k0s.config.spec.api.externalAddress = address;

      await bed.ok('apply');

      expect(await bed.sh('worker-1', FOLLOWED)).toBe(`https://${address}:7443`);
      await bed.ok('drift');
    });
  },
  SLOW,
);

scenario(
  'a profile that the kubelet refuses',
  { controllers: 1, workers: 0 },
  (bed) => {
    it('fails the run, and is mended by putting the file back', async () => {
      bed.host('controller-1').role = 'single';
      await bed.ok('apply');

      const failed = await bed.withEdit(
        (spec) => {
          spec.k0s.config.spec.workerProfiles = [
            { name: 'default', values: { tlsMinVersion: 'VersionTLS99' } },
          ];
          spec.options.startTimeout = '25s';
        },
        () => bed.run('apply'),
      );
      expect(failed.error.code).toBe('rollback-failed');

      await bed.ok('apply');
      expect(await bed.sh('controller-1', 'pgrep -c kubelet')).toBe('1');
      await bed.ok('drift');
    });
  },
  REAL,
);
