import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { CROSSES_ETCD, ETCD, patiently, REAL, SLOW, VERSIONS } from '../support/environment.js';
import { CONFIG_MAPS, configMap, useFaultyBinary } from '../support/fixtures.js';
import { cases } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

const STORAGE = {
  'its default storage': undefined,
  etcd: { type: 'etcd' },
  kine: { type: 'kine' },
  'a SQLite file of its own': {
    type: 'kine',
    kine: { dataSource: 'sqlite:///var/lib/sql/k0s.db?mode=rwc&_journal=WAL' },
  },
};

/** The first four run everywhere. */
const LAYOUTS: [role: string, storage: keyof typeof STORAGE, dataDir: string][] = [
  ['single', 'its default storage', '/var/lib/k0s'],
  ['single', 'kine', '/var/lib/moved'],
  ['controller', 'kine', '/var/lib/moved'],
  ['controller+worker', 'a SQLite file of its own', '/var/lib/k0s'],
  ['single', 'its default storage', '/var/lib/moved'],
  ['single', 'etcd', '/var/lib/k0s'],
  ['controller', 'a SQLite file of its own', '/var/lib/moved'],
  ['controller', 'its default storage', '/var/lib/k0s'],
  ['controller+worker', 'etcd', '/var/lib/moved'],
];

/** Founds a cluster on a bare host, and returns a check that it still has its data. */
async function found(bed: Testbed, host: Json, storage?: Json, prepare = 'true') {
  await bed.sandbox.rebuild('controller-1');
  await bed.sh('controller-1', prepare);
  Object.assign(bed.spec.hosts[0], { role: 'controller', dataDir: '/var/lib/k0s' }, host);
  bed.spec.k0s.config.spec.storage = storage;
  bed.dataDir = bed.spec.hosts[0].dataDir;
  await bed.ok('apply');
  return keep(bed, 'kept');
}

async function keep(bed: Testbed, name: string) {
  const { uid } = (await bed.create(CONFIG_MAPS, configMap(name))).metadata;
  return async () => expect((await bed.get(`${CONFIG_MAPS}/${name}`))?.metadata.uid).toBe(uid);
}

cases(
  'datastores',
  { controllers: 1, workers: 0 },
  async () => {},
  (bed) => {
    const refusesStorage = async (storage: Json) => {
      const edit = (spec: Json) => (spec.k0s.config.spec.storage = storage);
      expect(await bed.withEdit(edit, () => bed.run('apply', '--yes'))).toMatchObject({
        exitCode: 4,
        error: { code: 'fixed-field' },
      });
    };

    it.each(SLOW ? LAYOUTS : LAYOUTS.slice(0, 4))(
      'restores a %s with %s in %s',
      async (role, storage, dataDir) => {
        const hasItsData = await found(bed, { role, dataDir }, STORAGE[storage]);
        const { path } = await bed.ok('backup');
        await bed.ok('reset', '--yes');
        expect(
          await bed.sh('controller-1', 'find /var/lib -name state.db -o -name k0s.db -o -name ca.key'),
        ).toBe('');

        await bed.ok('restore', path);

        await hasItsData();
        await bed.ok('drift');
      },
    );

    it('knows a stopped controller by a SQLite file of its own, and never looks elsewhere for it', async () => {
      const storage = STORAGE['a SQLite file of its own'];
      const hasItsData = await found(bed, {}, storage);
      await bed.sh('controller-1', 'systemctl stop k0scontroller');
      await bed.ok('apply');

      await refusesStorage(undefined);
      await refusesStorage({ type: 'kine' });
      await refusesStorage({
        type: 'kine',
        kine: { dataSource: storage.kine.dataSource.replace('k0s', 'kos') },
      });
      await hasItsData();
    });

    it.runIf(REAL && ETCD)('refuses another prefix in an outside etcd, or none at all', async () => {
      const url = 'http://127.0.0.1:12379';
      const storage = (etcdPrefix: string) => ({
        type: 'etcd',
        etcd: { externalCluster: { endpoints: [url], etcdPrefix } },
      });
      await bed.sandbox.rebuild('controller-1');
      await bed.sh('controller-1', 'cat >/opt/etcd && chmod +x /opt/etcd', await readFile(ETCD!));
      const flags = `--listen-client-urls ${url} --advertise-client-urls ${url} --listen-peer-urls http://127.0.0.1:12380`;
      await bed.sh('controller-1', `systemd-run /opt/etcd --data-dir /opt/etcd-data ${flags}`);
      bed.spec.k0s.config.spec.storage = storage('prod');
      await bed.ok('apply');
      const hasItsData = await keep(bed, 'kept');

      await refusesStorage(storage('prdo'));
      await refusesStorage(undefined);
      await hasItsData();
    });

    it('keeps a backup on a disk that has no hard links', async () => {
      await found(bed, {});
      const noLinks = `require('node:fs/promises').link = () => Promise.reject(Object.assign(new Error('no links'), { code: 'EPERM' }));
      require('node:module').syncBuiltinESMExports();`;
      bed.env.NODE_OPTIONS = `--require ${await bed.write('no-links.cjs', noLinks)}`;
      expect((await readFile((await bed.ok('backup')).path)).length).toBeGreaterThan(1000);
    });
  },
);

/** The stand-in can carry either etcd. Real k0s has the one that it has. */
async function useOld(bed: Testbed, crossesEtcd = false) {
  const own = REAL || crossesEtcd;
  bed.use(
    VERSIONS.old,
    await (own ? bed.binary('old') : bed.sandbox.standInBinary(VERSIONS.old, { etcdVersion: '3.6.7' })),
  );
}

cases(
  'the upgrade of a sole controller',
  { controllers: 1, workers: 0 },
  async () => {},
  (bed) => {
    const sh = (script: string) => bed.sh('controller-1', script);

    const serves = () => expect.poll(() => sh('k0s kubectl get --raw /readyz'), patiently).toBe('ok');

    it('stops nothing when there is no room for a copy of the datastore', async () => {
      await useOld(bed);
      const mount = 'mkdir /var/lib/small && mount -t tmpfs -o size=1200m tmpfs /var/lib/small';
      await found(bed, { dataDir: '/var/lib/small' }, undefined, mount);
      // k0s goes on unpacking its programs there after the API has answered.
      if (REAL)
        await expect.poll(() => sh('pgrep -fc "^/.*/kube-(scheduler|controller)"'), patiently).toBe('2');
      await sh(`cd /var/lib/small && fallocate -l 20M etcd/member/ballast &&
      fallocate -l $(($(df --output=avail . | tail -n1) - 10000))K etcd/filler`);
      const before = await bed.pids();
      bed.use(VERSIONS.new, await bed.binary('new'));

      expect((await bed.run('upgrade')).error.message).toContain('no room for a copy');

      expect(await bed.pids()).toEqual(before);
    });

    it.each(REAL ? [CROSSES_ETCD] : [false, true])(
      'keeps what was written after a power cut, when the unfinished upgrade fails (a new etcd: %s)',
      async (crossesEtcd) => {
        await useOld(bed, crossesEtcd);
        await found(bed, {});
        bed.use(VERSIONS.new, await bed.binary('new'));
        const service =
          '[ ! -e /opt/fail ] || exit 1; [ ! -e /opt/started ] || exec $k0s "$@"; : >/opt/started; sleep 600';
        await useFaultyBinary(bed, service);
        await bed.save();
        const cli = bed.spawn('upgrade');
        await expect.poll(() => sh('ls /opt'), patiently).toContain('started');
        cli.kill('SIGKILL');
        await bed.sandbox.reboot('controller-1');
        await serves();
        const hasLaterWrites = await keep(bed, 'later');
        await sh(': >/opt/fail');

        const result = await bed.text('upgrade');

        expect(await sh('k0s version')).toBe(crossesEtcd ? VERSIONS.new : VERSIONS.old);
        expect(result.stderr).toContain(crossesEtcd ? 'the new version stays' : 'rolled back');
        expect(await sh('ls /var/lib/k0s/etcd')).toMatch(
          crossesEtcd ? /\nmember.k0sway-before-\S+$/ : /^member$/,
        );
        await sh('rm /opt/fail && systemctl restart k0scontroller');
        await serves();
        await hasLaterWrites();
      },
    );
  },
);
