import { expect, it } from 'vitest';
import { patiently, REAL, VERSIONS } from '../support/environment.js';
import { scenario } from '../support/scenario.js';

scenario(
  'what the live configuration does not carry',
  { controllers: 1, workers: 0 },
  (bed) => {
    it('a cluster is founded on a CA that was placed beforehand, with a field that the API drops', async () => {
      const ca = await bed.sh(
        'controller-1',
        `mkdir -p /var/lib/k0s/pki && cd /var/lib/k0s/pki && openssl genrsa -traditional -out ca.key 2048 &&
          openssl req -x509 -new -key ca.key -subj /CN=own -days 90 -out ca.crt && cat ca.crt`,
      );
      bed.host('controller-1').role = 'single';
      bed.spec.k0s.dynamicConfig = true;
      // The unit spells it 1m0s.
      if (!/^v1\.3[0-5]\./.test(VERSIONS.new))
        (bed.host('controller-1').installFlags ??= []).push('--api-server-stop-timeout=60s');
      bed.spec.k0s.config.spec.network.stray = 'field';

      await bed.ok('apply');

      expect(await bed.sh('controller-1', 'cat /var/lib/k0s/pki/ca.crt')).toBe(ca);
      const { steps, notices } = await bed.ok('plan');
      expect(steps).toEqual([]);
      expect(notices.join()).toContain('spec.network.stray');
    });

    it('a feature gate reaches the API server, and a profile the kubelet', async () => {
      Object.assign(bed.spec.k0s.config.spec, {
        featureGates: [{ name: 'ContextualLogging', enabled: false }],
        workerProfiles: [{ name: 'default', values: { maxPods: 77 } }],
      });

      await bed.ok('apply');

      expect(await bed.sh('controller-1', 'pgrep -a kube-apiserver')).toContain('ContextualLogging=false');
      const room = async () => (await bed.get('/api/v1/nodes')).items[0].status.capacity.pods;
      await expect.poll(room, patiently).toBe('77');
      await bed.ok('drift');
    });
  },
  REAL,
);
