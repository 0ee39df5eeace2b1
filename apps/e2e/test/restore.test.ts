import { expect, it } from 'vitest';
import { chart, chartRepository, CHARTS, manifest } from '../support/fixtures.js';
import { scenario } from '../support/testbed.js';

const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

for (const dynamicConfig of [false, true]) {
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
      'asks before it prunes a restored namespace that the file has dropped',
      async () => {
        const { path } = await bed.ok('backup', '--out', 'later.tar.gz');
        await bed.ok('reset', '--yes');
        bed.spec.manifests.teams.data = manifest(namespace('kept'));

        expect((await bed.run('restore', path)).error?.code).toBe('needs-confirmation');

        expect((await bed.get('/api/v1/namespaces/dropped')).metadata.deletionTimestamp).toBeUndefined();
      },
    );
  });
}
