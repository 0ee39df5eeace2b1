import { expect, it } from 'vitest';
import { REAL, VERSIONS } from '../support/environment.js';
import { useFaultyBinary } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';

const DROP_INS = '/etc/k0s/containerd.d';

function mirror(name: string, version: 2 | 3) {
  const plugin = version === 2 ? 'io.containerd.grpc.v1.cri' : 'io.containerd.cri.v1.images';
  const data = `version = ${version}\n[plugins."${plugin}".registry]\nconfig_path = "/etc/k0s/certs.d"\n`;
  return { data, dst: `${DROP_INS}/${name}.toml` };
}

scenario(
  'containerd’s drop-ins on the way to 1.36',
  { controllers: 1, workers: 1, age: 'old' },
  (bed) => {
    const formats = () =>
      bed.sh('worker-1', `cd ${DROP_INS} && grep -H ^version $(ls -A | grep -v ^sandbox)`);
    // The sandbox writes its own anew at each start.
    const dropSandboxOwn = () => bed.sh('worker-1', `rm -f ${DROP_INS}/sandbox.toml`);

    it('the old format is refused for the new version, and the new for the old', async () => {
      const worker = bed.host('worker-1');
      worker.files = [mirror('kept', 2), mirror('dropped', 2)];
      await bed.ok('apply');

      worker.files = [mirror('kept', 3)];
      expect((await bed.run('plan')).error.message).toContain('ignores the version 3');
      worker.files = [mirror('kept', 2)];
      bed.use(VERSIONS.new, await bed.binary('new'));
      expect((await bed.run('plan')).error.message).toContain(
        `refuses the version 2 format of ${DROP_INS}/kept.toml`,
      );
    });

    it('a failed upgrade puts the old ones back', async () => {
      bed.host('worker-1').files = [mirror('kept', 3), mirror('added', 3)];
      await useFaultyBinary(bed, 'exit 1', ['worker-1']);
      await dropSandboxOwn();

      expect((await bed.run('apply')).error.code).toBe('rolled-back');

      expect(await formats()).toBe('dropped.toml:version = 2\nkept.toml:version = 2');
    });

    it('they change together with containerd', async () => {
      bed.use(VERSIONS.new, await bed.binary('new'));
      await dropSandboxOwn();

      await bed.ok('apply');

      expect(await formats()).toBe('added.toml:version = 3\nkept.toml:version = 3');
      const inForce = '/var/lib/k0s/bin/containerd --config /etc/k0s/containerd.toml config dump';
      expect(await bed.sh('worker-1', inForce)).toContain('/etc/k0s/certs.d');
      expect(await bed.sh('worker-1', 'ls -A /etc/k0s')).not.toContain('k0sway-');
      await bed.ok('drift');
    });
  },
  REAL && VERSIONS.old.startsWith('v1.35.'),
);
