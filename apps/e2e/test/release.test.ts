import { execa } from 'execa';
import { expect, it } from 'vitest';
import { CLI, cliOf, RELEASE, VERSIONS } from '../support/environment.js';
import {
  chart,
  chartRepository,
  CHARTS,
  CONFIG_MAPS,
  configMap,
  manifest,
  secret,
  SECRETS,
} from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

async function withRelease<T>(bed: Testbed, work: () => Promise<T>) {
  bed.cli = cliOf(RELEASE!);
  return work().finally(() => (bed.cli = CLI));
}

scenario(
  'taking over a cluster that the release built',
  { controllers: 1, workers: 1, age: 'old' },
  (bed) => {
    const uids = () =>
      Promise.all(
        [`${SECRETS}/login`, `${CHARTS}/k0s-addon-chart-greeter`].map(
          async (path) => (await bed.get(path)).metadata.uid,
        ),
      );
    const built: Json = {};

    it('is built by the release, with a vault, add-ons, files and a backup', () =>
      withRelease(bed, async () => {
        bed.name = 'prod';
        await bed.save();
        const options = { cwd: bed.dir, env: bed.environment, extendEnv: false, input: 'from-the-vault' };
        await execa(process.execPath, [bed.cli, 'vault', 'set', 'proxy'], options);
        Object.assign(bed.host('worker-1'), {
          environment: { PROXY_LOGIN: { vault: 'proxy' }, COLOUR: 'red' },
          files: [{ dst: '/etc/greeting', data: 'hello' }],
        });
        const charts = [chart('greeter', { values: 'greeting: hello\n' })];
        bed.spec.k0s.config.spec.extensions = {
          helm: { repositories: [await chartRepository(bed)], charts },
        };
        bed.spec.manifests = { shop: { data: manifest(secret('login')) } };
        await bed.ok('apply');
        await bed.ok('drift');
        built.backup = (await bed.ok('backup', '--encrypt')).path;
        built.history = (await bed.ok('history')).entries;
        built.uids = await uids();
        expect(built.history).not.toEqual([]);
      }));

    it('is not taken for a renamed copy’s, since the local store knows it', async () => {
      bed.name = 'staging';
      expect((await bed.run('apply', '--yes')).error?.code).toBe('wrong-cluster');
      bed.name = 'prod';
    });

    it('gains its name and hides its secret with no restart, and keeps its records and history', async () => {
      const record = async () => JSON.parse(await bed.sh('worker-1', 'cat /var/lib/k0sway/record.json'));
      const [pids, { id, created }] = [await bed.pids(), await record()];

      await bed.ok('apply');

      expect(await bed.pids()).toEqual(pids);
      expect(await record()).toMatchObject({ format: 1, id, created, cluster: 'prod', host: 'worker-1' });
      expect(await bed.sh('worker-1', 'systemctl show k0sworker')).not.toContain('from-the-vault');
      expect((await bed.ok('history')).entries).toEqual(expect.arrayContaining(built.history));
      expect((await bed.ok('apply')).changed).toBe(false);
      await bed.ok('drift');
    });

    it('is upgraded, and its service still gets the vault’s secret', async () => {
      bed.use(VERSIONS.new, await bed.binary('new'));
      await bed.ok('upgrade');
      const environment = await bed.sh('worker-1', `cat /proc/${(await bed.pids())['worker-1']}/environ`);
      expect(environment.split('\0')).toEqual(
        expect.arrayContaining(['PROXY_LOGIN=from-the-vault', 'COLOUR=red']),
      );
      expect(await uids()).toEqual(built.uids);
    });

    it('is reset, and restored from the release’s backup', async () => {
      await bed.ok('reset', '--yes');
      expect(await bed.sh('worker-1', 'ls /etc')).not.toContain('greeting');
      bed.list('controller-1');
      await bed.ok('restore', built.backup);
      expect(await uids()).toEqual(built.uids);
    });

    it('restores the archive that the release wrote of a single host', async () => {
      await bed.sandbox.rebuild('controller-1');
      bed.host('controller-1').role = 'single';
      delete bed.spec.manifests;
      delete bed.spec.k0s.config.spec.extensions;
      await withRelease(bed, () => bed.ok('apply'));
      const { uid } = (await bed.create(CONFIG_MAPS, configMap('kept'))).metadata;
      const { path } = await withRelease(bed, () => bed.ok('backup'));
      await bed.sandbox.rebuild('controller-1');

      await bed.ok('restore', path);

      expect((await bed.get(`${CONFIG_MAPS}/kept`)).metadata.uid).toBe(uid);
    });
  },
  Boolean(RELEASE),
);
