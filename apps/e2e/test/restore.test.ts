import { expect, it, vi } from 'vitest';
import { patiently, SLOW, VERSIONS } from '../support/environment.js';
import { chart, chartRepository, CHARTS, manifest, pod } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { outcomes } from '../support/testbed.js';

const CLUSTER_CONFIG = '/apis/k0s.k0sproject.io/v1beta1/namespaces/kube-system/clusterconfigs/k0s';
const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

for (const dynamicConfig of SLOW ? [false, true] : [false]) {
  scenario(`restoring add-ons (dynamic: ${dynamicConfig})`, { controllers: 1, workers: 0 }, (bed) => {
    const live = (name: string) => bed.get(`${CHARTS}/k0s-addon-chart-${name}`);

    it('keeps the releases of every order, and brings a chart that has changed since to the file’s', async () => {
      const charts = [chart('first', { order: 1 }), chart('second', { order: 2 })];
      Object.assign(bed.spec.k0s, { dynamicConfig });
      bed.spec.k0s.config.spec.extensions = { helm: { repositories: [await chartRepository(bed)], charts } };
      bed.spec.manifests = { teams: { data: manifest(namespace('kept'), namespace('dropped')) } };
      bed.spec.options = { wait: { timeout: '1m' } };
      await bed.ok('apply');
      const { uid } = (await live('second')).metadata;
      const { path } = await bed.ok('backup');
      await bed.ok('reset', '--yes');
      charts[0].values.greeting = 'changed';

      await bed.ok('restore', path);

      expect((await live('second')).metadata.uid).toBe(uid);
      expect((await live('first')).spec.values).toContain('changed');
      await bed.ok('drift');
    });

    it.skipIf(dynamicConfig)(
      'asks before it removes a restored chart or namespace that the file has dropped',
      async () => {
        const { path } = await bed.ok('backup', '--out', 'later.tar.gz');
        await bed.ok('reset', '--yes');
        const withoutChart = await bed.withEdit(
          (spec) => spec.k0s.config.spec.extensions.helm.charts.pop(),
          () => bed.run('restore', path),
        );
        expect(withoutChart).toMatchObject({
          exitCode: 4,
          error: { message: expect.stringContaining('second') },
        });

        await bed.write('teams/renamed.yaml', manifest(namespace('kept')));
        bed.spec.manifests.teams = { src: 'teams' };
        expect((await bed.run('restore', path)).error?.code).toBe('needs-confirmation');
        expect((await bed.get('/api/v1/namespaces/dropped')).metadata.deletionTimestamp).toBeUndefined();
        await bed.ok('apply', '--yes');
        await bed.ok('drift');
      },
    );

    it.runIf(SLOW && !dynamicConfig)('uninstalls that chart when told to, and keeps the other', async () => {
      const { uid } = (await live('first')).metadata;
      const { path } = await bed.ok('backup', '--out', 'last.tar.gz');
      await bed.ok('reset', '--yes');
      bed.spec.k0s.config.spec.extensions.helm.charts.pop();

      await bed.ok('restore', path, '--yes');

      expect(await live('second')).toBeUndefined();
      expect((await live('first')).metadata.uid).toBe(uid);
      await bed.ok('drift');
    });

    it.runIf(dynamicConfig)('keeps the backup’s live configuration when the file states none', async () => {
      bed.env.EDITOR = "sed -i 's/greeting: changed/greeting: edited/'";
      expect((await bed.text('config', 'edit')).exitCode).toBe(0);
      const { path } = await bed.ok('backup', '--out', 'later.tar.gz');
      await bed.ok('reset', '--yes');
      delete bed.spec.k0s.config;

      await bed.ok('restore', path, '--yes');

      await expect.poll(async () => (await live('first')).spec.values, patiently).toContain('edited');
      expect(JSON.stringify(await bed.get(CLUSTER_CONFIG))).toContain('greeting: edited');
    });
  });
}

scenario(
  'restoring to a new address and a newer k0s',
  { controllers: 2, workers: 2, age: 'old' },
  (bed) => {
    it('moves each worker, so that it hears of its drain, and then upgrades it', async () => {
      bed.list('controller-1', 'worker-1', 'worker-2');
      bed.spec.options = { drain: { timeout: '20s', gracePeriod: '1s' } };
      await bed.ok('apply');
      const create = () =>
        bed.create('/api/v1/namespaces/default/pods', pod('evicted', { nodeName: 'worker-1' }));
      // The namespace's service account comes a moment after the API.
      await vi.waitFor(create, patiently);
      const { path } = await bed.ok('backup');
      await bed.sandbox.rebuild('controller-1');
      bed.list('controller-2', 'worker-1', 'worker-2');
      bed.via = 'controller-2';
      bed.use(VERSIONS.new, await bed.binary('new'));

      const restored = await bed.ok('restore', path, '--yes');

      expect(outcomes(restored)).toMatchObject({ 'worker-1': 'upgraded', 'worker-2': 'upgraded' });
      expect(await bed.get('/api/v1/namespaces/default/pods/evicted')).toBeUndefined();
      expect((await bed.ok('apply')).changed).toBe(false);
    });

    it('restarts with a drop-in that systemd has not yet loaded', async () => {
      const folder = '/etc/systemd/system/k0sworker.service.d';
      await bed.sh('worker-1', `mkdir -p ${folder} && cat >${folder}/own.conf`, '[Service]\nNice=3\n');
      await bed.ok('restart', '--host', 'worker-1');
      const nice = 'ps -o ni= -p "$(systemctl show --value -p MainPID k0sworker)"';
      expect(Number(await bed.sh('worker-1', nice))).toBe(3);
    });
  },
  SLOW,
);
