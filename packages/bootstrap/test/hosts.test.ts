import { writeFile } from 'node:fs/promises';
import { loadCluster, valueAt } from '@k0sway/config';
import { expect, it } from 'vitest';
import { resolveBootstrapConfigs } from '../src/index.js';
import { controller, scratch, secret, VERSION, worker, yamlOf } from './support.js';

async function resolve(host: object, documents: object[], { k0s = {}, beside = [] as object[] } = {}) {
  const cwd = await scratch();
  const hosts = [
    { role: 'controller', ssh: { address: '127.0.0.1' } },
    {
      role: 'worker',
      ssh: { address: '127.0.0.2' },
      bootstrap: { kind: 'K0sWorkerConfig', name: 'w' },
      ...host,
    },
  ];
  const cluster = {
    apiVersion: 'k0sway/v1',
    kind: 'Cluster',
    metadata: { name: 'demo' },
    spec: { hosts, k0s },
  };
  await writeFile(`${cwd}/k0sway.yaml`, yamlOf([cluster, ...documents]));
  await writeFile(`${cwd}/beside.yaml`, yamlOf(beside));
  return resolveBootstrapConfigs((await loadCluster({ cwd, env: {} })).cluster, { env: {} });
}

const asController = { role: 'controller', bootstrap: { kind: 'K0sControllerConfig', name: 'c' } };

it('folds a config into its host, and keeps what it read from the API', async () => {
  const spec = {
    version: VERSION,
    downloadURL: 'https://files.test/k0s%2B',
    args: ['--labels=a=b', '--data-dir /srv/k0s', '--kubelet-extra-args=--v=2', '-e A=1'],
    files: [{ path: '/etc/key', contentFrom: { secretRef: { name: 'used', key: 'k' } } }],
    preStartCommands: ['one'],
    postStartCommands: ['two'],
  };
  const installFlags = ['--labels=c=d', '--kubelet-extra-args=--v=3'];
  const cluster = await resolve({ installFlags }, [
    worker(spec),
    secret('used', { k: 'hush-hush' }),
    secret('other', {}),
  ]);
  expect(cluster.hosts[1]).toMatchObject({
    flags: { labels: ['a=b', 'c=d'], 'kubelet-extra-args': ['--v=2 --v=3'] },
    dataDir: '/srv/k0s',
    environment: { A: '1' },
    binary: { from: 'host', url: 'https://files.test/k0s%%2B' },
    files: [{ destination: '/etc/key', mode: 0o600 }],
    rootHooks: { install: { before: ['one'], after: ['two'] } },
  });
  expect(cluster.hosts[1]!.bootstrap).toBeUndefined();
  expect(cluster.k0s.version).toBe(VERSION);
  expect(cluster.objects.map(({ name }) => name)).toEqual(['other']);
  expect(JSON.stringify(cluster)).not.toContain('hush-hush');
  expect(await resolveBootstrapConfigs(cluster)).toBe(cluster);
});

it('takes a role, k0s settings and a tunnel from a file', async () => {
  const k0s = { spec: { storage: { type: 'kine', kine: { dataSource: 'postgres://db.test/k0s' } } } };
  const spec = {
    args: ['--enable-worker'],
    preInstalledK0s: true,
    k0s,
    tunneling: { enabled: true, serverAddress: 'frp.test' },
  };
  const host = { ...asController, bootstrap: { ...asController.bootstrap, file: 'beside.yaml' } };
  const beside = [controller(spec), secret('demo-frp-token', { value: 'tunnel-token' })];
  const cluster = await resolve(host, [], {
    beside,
    k0s: { config: { spec: { api: { sans: ['api.test'] } } } },
  });
  expect(cluster.hosts[1]).toMatchObject({ role: 'controller+worker', binary: { from: 'existing' } });
  expect(valueAt(cluster.k0s.config, 'spec')).toMatchObject({
    api: { sans: ['api.test', 'frp.test'] },
    storage: { type: 'kine' },
  });
  expect(cluster.stacks[0]!.files[0]!.objects.map(({ kind }) => kind)).toEqual([
    'Secret',
    'ConfigMap',
    'Deployment',
  ]);
  expect(cluster.secrets.map((value) => value.reveal())).toEqual(['postgres://db.test/k0s', 'tunnel-token']);
});

it.each([
  ['has no K0sWorkerConfig "w"', {}, worker({}, 'x')],
  ['does not fit the role controller', { role: 'controller' }, worker()],
  ['differs from the rest of the cluster in version', {}, worker({ version: 'v1.33.4' })],
  [
    'in k0s.spec.network.provider',
    asController,
    controller({ k0s: { spec: { network: { provider: 'calico' } } } }),
  ],
  ['not supported over SSH', {}, worker({ customUserDataRef: { secretRef: { name: 's', key: 'k' } } })],
])('refuses: %s', async (message, host, document) => {
  const k0s = { version: VERSION, config: { spec: { network: { provider: 'custom' } } } };
  await expect(resolve(host, [document], { k0s })).rejects.toThrow(message);
});
