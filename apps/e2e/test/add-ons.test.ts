import { rm } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { patiently, REAL, SLOW } from '../support/environment.js';
import { chart, chartRepository, CHARTS, CONFIG_MAPS, configMap, manifest } from '../support/fixtures.js';
import { scenario } from '../support/scenario.js';
import { type Json, type Testbed } from '../support/testbed.js';

async function releases(bed: Testbed) {
  return (await bed.ok('status')).releases.map(({ name }: Json) => name).sort();
}

async function expectGreeting(bed: Testbed, name: string, greeting: string) {
  expect((await bed.get(`${CHARTS}/k0s-addon-chart-${name}`)).spec.values).toContain(greeting);
  if (REAL) expect((await bed.get(`${CONFIG_MAPS}/${name}`)).data.greeting).toBe(greeting);
}

scenario('stacks and charts on three controllers', { controllers: 3, workers: 0 }, (bed) => {
  const colourOf = async (name: string) => (await bed.get(`${CONFIG_MAPS}/${name}`))?.data.colour;
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'precious' } };
  const helm: Json = {};

  it('creates a stack from files that k0s alone would ignore', async () => {
    await bed.write('web/a.yaml', manifest(configMap('a')));
    await bed.write('web/b.yml', manifest(configMap('b')));
    await bed.write('web/deep/c.json', JSON.stringify(configMap('c')));
    await bed.write('web/ns.yaml', manifest(namespace));
    bed.spec.manifests = { web: { src: 'web' } };

    await bed.ok('apply');

    expect(await Promise.all(['a', 'b', 'c'].map(colourOf))).toEqual(['red', 'red', 'red']);
    expect(await bed.ok('manifests', 'apply')).toMatchObject({
      changed: false,
      stacks: [{ name: 'web', changed: false, files: expect.arrayContaining(['a.yaml']) }],
    });
  });

  it('uploads only what changed, prunes what left, and leaves others’ stacks alone', async () => {
    await bed.everywhere(
      `mkdir /var/lib/k0s/manifests/theirs && cat >/var/lib/k0s/manifests/theirs/x.yaml <<E\n${manifest(configMap('theirs'))}E`,
    );
    const inode = () => bed.everywhere('stat -c %i /var/lib/k0s/manifests/web/ns.yaml');
    const before = await inode();
    await bed.write('web/a.yaml', manifest(configMap('a', { colour: 'blue' })));
    await rm(`${bed.dir}/web/b.yml`);

    expect((await bed.ok('manifests', 'apply')).stacks[0].changed).toBe(true);

    expect(await Promise.all(['a', 'b', 'theirs'].map(colourOf))).toEqual(['blue', undefined, 'red']);
    expect(await inode()).toEqual(before);
  });

  it('stays right whichever controller leads', async () => {
    const holder = async () =>
      (
        await bed.get(
          '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/k0s-endpoint-reconciler',
        )
      ).spec.holderIdentity;
    bed.via = 'controller-2';
    const before = await holder();
    await bed.sh('controller-1', 'systemctl stop k0scontroller');
    await expect.poll(async () => ![before, ''].includes(await holder()), patiently).toBe(true);
    await bed.delete(`${CONFIG_MAPS}/c`);

    await bed.ok('apply');

    expect(await Promise.all(['a', 'b', 'c'].map(colourOf))).toEqual(['blue', undefined, 'red']);
  });

  it('names the object and the reason when one is not applied', async () => {
    await bed.write(
      'web/bad.yaml',
      manifest({
        apiVersion: 'example.test/v1',
        kind: 'Widget',
        metadata: { name: 'w', namespace: 'default' },
      }),
    );
    const result = await bed.withEdit(
      (spec) => (spec.options.wait = { timeout: '4s' }),
      () => bed.run('manifests', 'apply'),
    );
    await rm(`${bed.dir}/web/bad.yaml`);
    expect(result.error).toMatchObject({
      code: 'stack-failed',
      message: expect.stringMatching(/Widget default\/w is missing.*no matches for kind/),
    });
  });

  it('prunes a Namespace only with --yes', async () => {
    await rm(`${bed.dir}/web/ns.yaml`);
    expect(await bed.run('apply')).toMatchObject({ exitCode: 4, error: { code: 'needs-confirmation' } });
    await bed.ok('apply', '--yes');
    expect(await bed.get('/api/v1/namespaces/precious')).toBeUndefined();
  });

  it('applies a saved plan only while nothing has moved', async () => {
    bed.spec.manifests.extra = { data: manifest(configMap('extra')) };
    expect((await bed.run('plan', '--check')).exitCode).toBe(3);
    await bed.ok('plan', '--out', 'saved.json');

    const edited = await bed.withEdit(
      (spec) => (spec.manifests.extra.data = manifest(configMap('other'))),
      () => bed.run('apply', '--plan', 'saved.json'),
    );
    expect(edited).toMatchObject({ exitCode: 4, error: { code: 'plan-stale' } });
    await bed.ok('apply', '--plan', 'saved.json');
    expect((await bed.run('apply', '--plan', 'saved.json')).exitCode).toBe(4);
    expect((await bed.run('plan', '--check')).exitCode).toBe(0);
  });

  it('releases one stack unpruned, and prunes another that has left the file', async () => {
    bed.spec.manifests = { web: { release: true } };
    await bed.ok('apply', '--yes');
    await bed.ok('apply');
    expect(await Promise.all(['a', 'extra'].map(colourOf))).toEqual(['blue', undefined]);
    expect(Object.values(await bed.everywhere('ls /var/lib/k0s/manifests')).join()).not.toMatch(/web|extra/);
  });

  it('installs a chart, and a stack after it', async () => {
    Object.assign(helm, { repositories: [await chartRepository(bed)], charts: [chart('first')] });
    bed.spec.k0s.config.spec.extensions = { helm };
    bed.spec.manifests = { late: { data: manifest(configMap('late')), after: ['first'] } };

    const ids = (await bed.ok('apply')).steps.map(({ id }: Json) => id);

    await expectGreeting(bed, 'first', 'hello');
    expect(ids.indexOf('await-charts')).toBeLessThan(ids.indexOf('controller-1/write-stack/late'));
    const before = await bed.pids();
    expect((await bed.ok('helm', 'apply')).changed).toBe(false);
    expect(await bed.pids()).toEqual(before);
  });

  it('gives the release new values from a secret, and shows them nowhere', async () => {
    bed.env.GREETING = 'a-secret-greeting';
    helm.charts = [chart('first', { values: { greeting: { env: 'GREETING' } } })];
    const output = (await bed.text('plan')).all + (await bed.text('helm', 'apply', '--debug')).all;
    await expectGreeting(bed, 'first', 'a-secret-greeting');
    expect(output).not.toContain('a-secret-greeting');
  });

  it('never drops a chart for an unrelated command, and removes one only with --yes', async () => {
    delete bed.spec.k0s.config.spec.extensions;
    bed.spec.manifests = {};
    for (const words of [['install'], ['upgrade'], ['manifests', 'apply', '--yes']]) await bed.ok(...words);
    expect(await releases(bed)).toEqual(['first']);
    expect(await bed.run('helm', 'apply')).toMatchObject({
      exitCode: 4,
      error: { code: 'needs-confirmation' },
    });

    await bed.ok('helm', 'apply', '--yes');

    expect(await releases(bed)).toEqual([]);
    expect(await bed.get(`${CONFIG_MAPS}/first`)).toBeUndefined();
    expect((await bed.ok('drift')).inSync).toBe(true);
  });
});

scenario(
  'dynamic configuration',
  { controllers: 1, workers: 0 },
  (bed) => {
    const liveSpec = async () =>
      (await bed.get('/apis/k0s.k0sproject.io/v1beta1/namespaces/kube-system/clusterconfigs/k0s')).spec;
    const helm: Json = {};
    let pids: Json;

    it('installs charts in their order, with no restart', async () => {
      Object.assign(helm, {
        repositories: [await chartRepository(bed)],
        charts: [chart('a-second', { order: 2 }), chart('b-first', { order: 1, timeout: '2m' })],
      });
      Object.assign(bed.spec.k0s, { dynamicConfig: true });
      bed.spec.k0s.config.spec.extensions = { helm };

      const { steps } = await bed.ok('apply');

      expect(
        steps
          .filter(({ id }: Json) => id === 'await-charts')
          .map(({ title }: Json) => title.split(' ').at(-1)),
      ).toEqual(['b-first', 'a-second']);
      expect(steps.map(({ id }: Json) => id)).not.toContain('controller-1/change');
      expect((await bed.ok('drift')).inSync).toBe(true);
      pids = await bed.pids();
    });

    it('brings cluster-wide edits to the live object, and takes them out again', async () => {
      bed.spec.k0s.config.spec.scheduler = { extraArgs: { v: '2' } };
      await bed.ok('apply');
      expect((await liveSpec()).scheduler.extraArgs).toEqual({ v: '2' });

      delete bed.spec.k0s.config.spec.scheduler;
      await bed.ok('apply');
      expect((await liveSpec()).scheduler?.extraArgs?.v).toBeUndefined();
      expect((await bed.text('config', 'status')).stdout).toContain('SuccessfulReconcile');
      expect(JSON.parse((await bed.text('config', 'status', '-o', 'json')).stdout).items).toContainEqual(
        expect.objectContaining({ reason: 'SuccessfulReconcile' }),
      );
    });

    it('finds an edit of the live object, and repairs it', async () => {
      bed.env.EDITOR = await bed.write(
        'editor',
        `#!/bin/sh\nsed -i 's/greeting: hello/greeting: edited/' "$1"`,
        0o755,
      );
      expect((await bed.text('config', 'edit')).exitCode).toBe(0);

      const { differences } = await bed.run('drift');

      expect(differences).toContainEqual(
        expect.objectContaining({ subject: 'dynamic-config', moved: 'host' }),
      );
      await bed.ok('apply');
      await expectGreeting(bed, 'b-first', 'hello');
    });

    it('fails on a broken chart with its reason, and recovers when it is taken out', async () => {
      helm.charts.push(chart('bad', { chartname: 'local/broken', order: 3 }));
      const result = await bed.withEdit(
        (spec) => (spec.options.wait = { timeout: REAL ? '1m' : '3s' }),
        () => bed.run('helm', 'apply'),
      );
      expect(result).toMatchObject({
        exitCode: 1,
        error: {
          code: 'chart-failed',
          message: expect.stringContaining(REAL ? 'broken on purpose' : 'broken'),
        },
      });

      helm.charts.pop();
      await bed.ok('helm', 'apply', '--yes');
      expect(await releases(bed)).toEqual(['a-second', 'b-first']);
      expect(await bed.pids()).toEqual(pids);
    });
  },
  SLOW,
);
