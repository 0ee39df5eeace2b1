import { expect, it, vi } from 'vitest';
import { patiently, REAL } from '../support/environment.js';
import { CONFIG_MAPS, configMap, manifest, pod, secret, SECRETS } from '../support/fixtures.js';
import { cases } from '../support/scenario.js';
import { type Testbed } from '../support/testbed.js';

const { metadata, spec } = pod('database');
const database = {
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { name: 'database', namespace: 'default' },
  spec: { replicas: 0, selector: { matchLabels: metadata.labels }, template: { metadata, spec } },
};
const OBJECTS = [configMap('settings'), secret('login'), database];
const PATHS = [
  `${CONFIG_MAPS}/settings`,
  `${SECRETS}/login`,
  '/apis/apps/v1/namespaces/default/statefulsets/database',
];

async function installShop(bed: Testbed) {
  await bed.write('shop/all.yaml', manifest(...OBJECTS));
  bed.spec.manifests = { shop: { src: 'shop' } };
  await bed.ok('apply');
}

cases('pruning and draining', { controllers: 1, workers: REAL ? 2 : 0 }, installShop, (bed) => {
  const uids = () => Promise.all(PATHS.map(async (path) => (await bed.get(path))?.metadata.uid));

  it('keeps each object through the renaming of its stack, and back', async () => {
    const before = await uids();
    for (const name of ['store', 'shop']) {
      bed.spec.manifests = { [name]: { src: 'shop' } };
      await bed.ok('apply');
      expect(await uids()).toEqual(before);
      expect((await bed.get(PATHS[1])).metadata.labels['k0s.k0sproject.io/stack']).toBe(name);
    }
    await bed.ok('drift');
  });

  it('keeps an object that moves to the file’s own documents, or to another stack', async () => {
    const before = await uids();
    await bed.write('shop/all.yaml', manifest(database));
    bed.spec.manifests.logins = { data: manifest(secret('login', { password: 'changed-meanwhile' })) };
    bed.documents = [configMap('settings')];
    await bed.ok('apply');
    await bed.ok('drift');

    bed.documents = [];
    await installShop(bed);
    expect(await uids()).toEqual(before);
  });

  it('refuses a manifest with no object, even with --yes', async () => {
    const before = await uids();
    for (const text of ['', '---\n# Source: shop/templates/all.yaml\n']) {
      await bed.write('shop/all.yaml', text);
      expect(await bed.run('apply', '--yes')).toMatchObject({
        exitCode: 2,
        error: { message: expect.stringMatching(/shop\/all.yaml.*holds no object/) },
      });
    }
    expect(await uids()).toEqual(before);
    await installShop(bed);
  });

  it('takes a yes to prune what holds data, and names it', async () => {
    const before = await uids();
    await bed.write('shop/all.yaml', manifest(configMap('settings')));

    const { exitCode, error } = await bed.run('apply');

    expect(exitCode).toBe(4);
    for (const lost of [/deletes Secret.*login/, /deletes StatefulSet.*database/])
      expect(error.message).toMatch(lost);
    expect(await uids()).toEqual(before);
    await bed.ok('apply', '--yes');
    expect(await uids()).toEqual([before[0], undefined, undefined]);
  });

  it('prunes a ConfigMap unasked, but takes a yes to drop a whole stack', async () => {
    await bed.write('shop/all.yaml', manifest(configMap('last')));
    await bed.ok('apply', '--yes');
    await bed.write('shop/all.yaml', manifest(configMap('other')));
    await bed.ok('apply');
    expect(await bed.get(`${CONFIG_MAPS}/last`)).toBeUndefined();

    delete bed.spec.manifests;
    expect((await bed.run('apply')).error?.code).toBe('needs-confirmation');
    expect(await bed.get(`${CONFIG_MAPS}/other`)).toBeDefined();
    await bed.ok('apply', '--yes');
    expect(await bed.get(`${CONFIG_MAPS}/other`)).toBeUndefined();
  });

  it.runIf(REAL)('gives a pod its own grace period, past the drain’s timeout', async () => {
    const pods = '/api/v1/namespaces/default/pods';
    const command = ['sh', '-c', 'trap "sleep 8; exit" TERM; while sleep 1; do :; done'];
    const slow = pod('slow', { command, nodeName: 'worker-1', terminationGracePeriodSeconds: 600 });
    await vi.waitFor(() => bed.create(pods, slow), patiently);
    await expect.poll(async () => (await bed.get(`${pods}/slow`)).status.phase, patiently).toBe('Running');
    bed.spec.options.drain = { timeout: '3s' };

    const restarting = bed.run('restart', '--host', 'worker-1');

    const granted = async () => (await bed.get(`${pods}/slow`)).metadata.deletionGracePeriodSeconds;
    await expect.poll(granted, patiently).toBeDefined();
    expect(await granted()).toBe(600);
    expect((await restarting).exitCode).toBe(0);
  });
});
