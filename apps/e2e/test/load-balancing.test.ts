import { expect, it } from 'vitest';
import { patiently, REAL } from '../support/environment.js';
import { type Json, scenario } from '../support/testbed.js';

scenario(
  'control-plane load balancing',
  { controllers: 2, workers: 1, packages: ['keepalived'] },
  (bed) => {
    it('serves the API at a virtual address, which is never taken for a host’s own', async () => {
      const virtual = bed.sandbox.gateway.replace(/\d+$/, '250');
      const vrrpInstances = [{ virtualIPs: [`${virtual}/24`], authPass: 'hunter22' }];
      bed.spec.k0s.config.spec.network.controlPlaneLoadBalancing = {
        enabled: true,
        type: 'Keepalived',
        keepalived: { vrrpInstances },
      };
      delete bed.spec.options;

      await bed.ok('apply');

      const ca = await bed.sh('controller-1', 'cat /var/lib/k0s/pki/ca.crt');
      const status = () =>
        bed.sh(
          'worker-1',
          `cat >/tmp/ca && curl -sm 2 --cacert /tmp/ca -o /dev/null -w %{http_code} https://${virtual}:6443/readyz`,
          ca,
        );
      await expect.poll(status, { ...patiently, timeout: 60_000 }).toBe('401');
      expect((await bed.ok('kubeconfig', '--out', 'admin.conf')).server).toBe(`https://${virtual}:6443`);
      const { steps, hosts } = await bed.ok('plan');
      expect(steps).toEqual([]);
      expect(hosts.flatMap(({ privateAddresses }: Json) => privateAddresses)).not.toContain(virtual);
    });
  },
  REAL,
);
