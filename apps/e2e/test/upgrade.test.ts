import { expect, it } from 'vitest';
import { whilePolling } from '../support/api-client.js';
import { CROSSES_ETCD, patiently, REAL, SLOW, VERSIONS } from '../support/environment.js';
import { CONFIG_MAPS, configMap, pod, useFaultyBinary } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, outcomes, type Testbed } from '../support/testbed.js';

const WILL_NOT_START = 'echo "Error: this k0s will not start" >&2; exit 1';

function everyHost(bed: Testbed, value: string) {
  return Object.fromEntries(bed.names.map((name) => [name, value]));
}

scenario('upgrading three controllers and two workers', { controllers: 3, workers: 2, age: 'old' }, (bed) => {
  const node = (name: string) => bed.get(`/api/v1/nodes/${name}`);

  it('does nothing for the same version, and refuses a lower one and a skipped minor', async () => {
    await bed.ok('apply');
    const upgradeTo = (version: string) =>
      bed.withEdit(
        (spec) => (spec.k0s.version = version),
        () => bed.run('upgrade'),
      );
    const minor = Number(VERSIONS.old.split('.')[1]);

    expect((await bed.ok('upgrade')).changed).toBe(false);
    expect(await upgradeTo(`v1.${minor}.1+k0s.0`)).toMatchObject({
      exitCode: 4,
      error: { code: 'downgrade' },
    });
    expect(await upgradeTo(`v1.${minor + 2}.1+k0s.0`)).toMatchObject({
      exitCode: 4,
      error: { code: 'minor-skipped', message: expect.stringContaining(`v1.${minor + 1} first`) },
    });
  });

  it('rolls back a controller whose new binary will not start, and halts', async () => {
    bed.use(VERSIONS.new, await bed.binary('new'));

    const result = await bed.withEdit(
      () => useFaultyBinary(bed, WILL_NOT_START, ['controller-1']),
      () => bed.run('upgrade'),
    );

    expect(result).toMatchObject({
      exitCode: 1,
      error: { code: 'rolled-back', message: expect.stringContaining('this k0s will not start') },
    });
    expect(outcomes(result)).toEqual({ ...everyHost(bed, 'untouched'), 'controller-1': 'rolled-back' });
    expect(await bed.runningVersions()).toEqual(everyHost(bed, VERSIONS.old));
  });

  it('crosses the minor while the API always answers, and rolls back a worker that will not start', async () => {
    await bed.patch('node worker-2', { spec: { unschedulable: true } });

    const { result, rounds } = await whilePolling(bed, () =>
      bed.withEdit(
        () => useFaultyBinary(bed, WILL_NOT_START, ['worker-1']),
        () => bed.run('upgrade'),
      ),
    );

    expect(outcomes(result)).toEqual({
      ...everyHost(bed, 'upgraded'),
      'worker-1': 'rolled-back',
      'worker-2': 'untouched',
    });
    expect(rounds.unanswered).toBe(0);
    expect(rounds.answered).toBeGreaterThan(10);
    expect(await bed.runningVersions()).toEqual({
      ...everyHost(bed, VERSIONS.new),
      'worker-1': VERSIONS.old,
      'worker-2': VERSIONS.old,
    });
    expect((await node('worker-1')).spec.unschedulable).toBeUndefined();
    expect(await bed.sh('controller-1', 'stat -c %a /var/lib/k0sway/backups/*.tar.gz | sort -u')).toBe('600');
  });

  it.runIf(REAL)('leaves a worker running when a disruption budget forbids its drain', async () => {
    const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
    await bed.create('/api/v1/namespaces/default/pods', pod('guarded'));
    await bed.create(budgets, {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: { name: 'guard' },
      spec: { minAvailable: 1, selector: { matchLabels: { app: 'guarded' } } },
    });
    await expect
      .poll(async () => (await bed.get(`${budgets}/guard`)).status.currentHealthy, patiently)
      .toBe(1);

    const result = await bed.withEdit(
      (spec) => (spec.options.drain = { timeout: '3s' }),
      () => bed.run('upgrade'),
    );

    expect(result.error).toMatchObject({
      code: 'drain-failed',
      message: expect.stringContaining('disruption budget'),
    });
    expect((await node('worker-1')).spec.unschedulable).toBeUndefined();
    await bed.delete(`${budgets}/guard`);
    bed.spec.options.drain = { gracePeriod: '1s' };
  });

  it('finishes the workers, and leaves the operator’s cordon', async () => {
    expect(outcomes(await bed.ok('upgrade'))).toEqual({
      ...everyHost(bed, 'untouched'),
      'worker-1': 'upgraded',
      'worker-2': 'upgraded',
    });
    expect(await bed.runningVersions()).toEqual(everyHost(bed, VERSIONS.new));
    expect([
      (await node('worker-1')).spec.unschedulable,
      (await node('worker-2')).spec.unschedulable,
    ]).toEqual([undefined, true]);
    expect((await bed.ok('drift')).inSync).toBe(true);
  });

  it.runIf(SLOW)('restarts only the hosts that a change concerns', async () => {
    const restartedBy = async (edit: () => unknown) => {
      const before = await bed.pids();
      edit();
      await bed.ok('apply');
      const after = await bed.pids();
      return bed.names.filter((name) => after[name] !== before[name]);
    };
    const worker = bed.host('worker-1');

    expect(await restartedBy(() => (worker.files = [{ data: 'hello', dst: '/etc/motd' }]))).toEqual([]);
    expect(
      await restartedBy(
        () =>
          (worker.installFlags = [
            '--kubelet-extra-args=--eviction-hard=nodefs.available<1%',
            '--debug=false',
          ]),
      ),
    ).toEqual(['worker-1']);
    expect(
      await restartedBy(
        () => (worker.installFlags = ['--kubelet-extra-args "--eviction-hard=nodefs.available<1%"']),
      ),
    ).toEqual([]);
    expect(await restartedBy(() => (bed.host('worker-2').environment = { COLOUR: 'red' }))).toEqual([
      'worker-2',
    ]);
    expect(await restartedBy(() => (bed.spec.k0s.config.spec.api = { sans: ['api.example.test'] }))).toEqual([
      'controller-1',
      'controller-2',
      'controller-3',
    ]);
  });

  it('refuses a field that is fixed at creation', async () => {
    const result = await bed.withEdit(
      (spec) => (spec.k0s.config.spec.network.podCIDR = '10.50.0.0/16'),
      () => bed.run('apply'),
    );
    expect(result).toMatchObject({ exitCode: 4, error: { code: 'fixed-field' } });
  });

  it('locks out a second run, stops at a safe point on Ctrl-C, and frees a dead holder’s lock', async () => {
    const transactionBegins = () =>
      expect
        .poll(() => bed.sh('controller-1', 'ls /var/lib/k0sway/transaction'), { ...patiently, interval: 50 })
        .toMatch(/at-(begun|swapping)/);
    bed.spec.hosts.forEach((host: Json) => (host.environment = { ROUND: '2' }));
    await bed.save();
    const first = bed.spawn('apply');
    await transactionBegins();

    const second = await bed.run('reset', '--yes', '--host', 'worker-2');
    first.kill('SIGINT');
    const { exitCode, all } = await first;

    expect(second).toMatchObject({
      exitCode: 4,
      error: { code: 'locked', message: expect.stringContaining(`process ${first.pid}`) },
    });
    expect({ exitCode, all }).toMatchObject({ exitCode: 130, all: expect.stringContaining('safe point') });
    expect(await bed.runningVersions()).toEqual(everyHost(bed, VERSIONS.new));

    bed.host('controller-1').environment = { ROUND: '3' };
    await bed.save();
    const killed = bed.spawn('apply');
    await transactionBegins();
    killed.kill('SIGKILL');
    await killed;
    await bed.ok('apply');
    expect((await bed.ok('drift')).inSync).toBe(true);
  });
});

scenario('upgrading a single controller', { controllers: 1, workers: 0, age: 'old' }, (bed) => {
  it('survives a failure after etcd has moved on, with its objects', async () => {
    await bed.ok('apply');
    const { metadata } = await bed.create(CONFIG_MAPS, configMap('kept'));
    bed.use(VERSIONS.new, await bed.binary('new'));
    const neverServes = async (spec: Json) => {
      spec.options.startTimeout = REAL ? '25s' : '3s';
      if (REAL) spec.k0s.config.spec.api = { extraArgs: { 'no-such-flag': 'true' } };
      else
        spec.hosts[0].k0sBinaryPath = await bed.sandbox.standInBinary(VERSIONS.new, { start: 'never-ready' });
    };

    const result = await bed.withEdit(neverServes, () => bed.run('apply'));

    expect(outcomes(result)).toEqual({ 'controller-1': 'rolled-back' });
    expect(await bed.sh('controller-1', 'ls /var/lib/k0s/etcd')).toMatch(
      CROSSES_ETCD ? /^member\nmember.k0sway-replaced-\w+$/ : /^member$/,
    );
    expect(await bed.runningVersions()).toEqual({ 'controller-1': VERSIONS.old });
    expect((await bed.get(`${CONFIG_MAPS}/kept`)).metadata.uid).toBe(metadata.uid);
  });

  it.runIf(REAL)(
    'puts k0s.yaml back when the controller does not come back healthy with the new one',
    async () => {
      const before = await bed.sh('controller-1', 'cat /etc/k0s/k0s.yaml');
      const breakApi = async (spec: Json) => {
        Object.assign(spec.k0s, { version: VERSIONS.old }).config.spec.api = {
          extraArgs: { 'no-such-flag': 'true' },
        };
        spec.hosts[0].k0sBinaryPath = await bed.binary('old');
        spec.options.startTimeout = '15s';
      };

      const { error } = await bed.withEdit(breakApi, () => bed.run('apply'));

      expect(error).toMatchObject({
        code: 'rolled-back',
        message: expect.stringMatching(/after 15 s[^]*no-such-flag/),
      });
      expect(await bed.sh('controller-1', 'cat /etc/k0s/k0s.yaml')).toBe(before);
    },
  );

  it('upgrades one that is stopped', async () => {
    await bed.sh('controller-1', 'systemctl stop k0scontroller');
    expect(outcomes(await bed.ok('upgrade'))).toEqual({ 'controller-1': 'upgraded' });
    expect(await bed.get(`${CONFIG_MAPS}/kept`)).toBeDefined();
  });
});

scenario('controllers that run pods', { controllers: 3, workers: 0, age: 'old' }, (bed) => {
  it('drains and upgrades each, and gives its node back with the taints that it had', async () => {
    for (const host of bed.spec.hosts) Object.assign(host, { role: 'controller+worker', noTaints: true });
    await bed.ok('apply');
    await bed.patch('node controller-2', {
      spec: { taints: [{ key: 'theirs', effect: 'PreferNoSchedule' }] },
    });
    bed.use(VERSIONS.new, await bed.binary('new'));

    const result = await bed.ok('apply', '--evict-taint', 'leaving=yes:NoSchedule');

    expect(Object.values(outcomes(result))).toEqual(Array(3).fill('upgraded'));
    const { items } = await bed.get('/api/v1/nodes');
    expect(items.map(({ spec }: Json) => spec.unschedulable)).toEqual(Array(3).fill(undefined));
    const taints = items.flatMap(({ spec }: Json) => spec.taints ?? []).map(({ key }: Json) => key);
    expect(taints.filter((key: string) => !key.startsWith('node.kubernetes.io/'))).toEqual(['theirs']);
  });
});
