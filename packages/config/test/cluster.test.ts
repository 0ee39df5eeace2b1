import { join } from 'node:path';
import { Sensitive } from '@k0sway/secrets';
import { describe, expect, it } from 'vitest';
import { clusterJsonSchema, defineCluster, renderCluster, starterFile, valueAt } from '../src/index.js';
import { file, load, problems } from './support.js';

const DIGEST = 'ab'.repeat(32);

describe('settings', () => {
  it('fills in defaults, also for a zero', async () => {
    const { cluster, cwd } = await load(
      file({ spec: 'options: { concurrency: { limit: 0 }, drain: { timeout: 0 } }' }),
    );
    expect(cluster.options).toMatchObject({
      wait: { enabled: true, timeoutMs: 300_000 },
      startTimeoutMs: 180_000,
      drain: { gracePeriodMs: undefined, timeoutMs: 300_000, skipWaitForDeleteTimeoutMs: 0 },
      concurrency: { limit: 30, uploads: 5 },
      maxUnavailable: { percent: 10 },
      evictTaint: undefined,
    });
    expect(cluster.vault).toEqual({ type: 'age', path: join(cwd, 'k0sway.vault.age'), recipients: [] });
    expect(cluster.k0s.config).toBeUndefined();
  });

  it('reads what is stated', async () => {
    const spec = [
      `k0s: { version: 1.34.3+k0s.1, sha256: ${DIGEST.toUpperCase()}, mirror: "https://example.com/k0s/",`,
      `  imageBundles: [release, { url: "https://example.com/%p", sha256: { arm: ${DIGEST} } }] }`,
      'pools: { web: { maxUnavailable: 2 }, rest: }',
      'options: { concurrency: { workerDisruptionPercent: 50 }, evictTaint: { enabled: true, taint: a=b } }',
      'vault: { type: hashicorp }',
    ];
    const { cluster } = await load(file({ host: 'pool: web', spec: spec.join('\n  ') }));
    expect(cluster).toMatchObject({
      k0s: {
        version: 'v1.34.3+k0s.1',
        sha256: { amd64: DIGEST, arm64: DIGEST },
        mirror: 'https://example.com/k0s',
        imageBundles: [{ from: 'release' }, { from: 'url', sha256: { arm: DIGEST } }],
      },
      pools: { web: { maxUnavailable: { count: 2 } }, rest: {} },
      options: { maxUnavailable: { percent: 50 }, evictTaint: { key: 'a', value: 'b', effect: 'NoExecute' } },
      vault: { type: 'hashicorp', mount: 'secret' },
    });
  });

  it.each([
    ['k0s: { version: 1.34 }', 'must be a k0s version'],
    [`k0s: { sha256: { amd46: ${DIGEST} } }`, 'did you mean "amd64"?'],
    ['k0s: { config: { spec: { api: { sans: a } } } }', '"sans" must be a list'],
    ['options: { maxUnavailable: 0 }', 'at least 1'],
    ['options: { maxUnavailable: 101% }', '1% to 100%'],
    ['vault: { type: aws }', 'age, hashicorp or plugin'],
    ['pools: { wab: {} }', 'did you mean "wab"?'],
  ])('refuses %s', async (spec, message) => {
    expect(await problems(file({ host: 'pool: web', spec }))).toEqual([expect.stringContaining(message)]);
  });

  it('only warns of an old version and overlapping ranges', async () => {
    const spec = 'k0s: { version: 1.23.6+k0s.1, config: { spec: { network: { podCIDR: 10.96.0.0/16 } } } }';
    expect((await load(file({ spec }))).warnings).toEqual([
      expect.stringContaining('v1.30.0'),
      expect.stringContaining('overlaps'),
    ]);
  });
});

describe('defineCluster', () => {
  const document = (host: object) => ({ apiVersion: 'k0sway/v1', kind: 'Cluster', spec: { hosts: [host] } });

  it('substitutes nothing, and keeps secrets secret', async () => {
    const host = { role: 'single', localhost: true, environment: { A: '$B', C: new Sensitive('hush') } };
    const { cluster } = await defineCluster(document(host), { env: {} });
    expect(JSON.stringify(cluster.hosts[0]!.environment)).toBe('{"A":"$B","C":"[redacted]"}');
    expect(cluster.secrets.map((secret) => secret.reveal())).toEqual(['hush']);
  });

  it('names the path of a mistake', async () => {
    await expect(defineCluster(document({ role: 'boss' }))).rejects.toThrow(
      'document.spec.hosts[0].role: "role" must be',
    );
  });
});

describe('starterFile', () => {
  it('gives a sound file with documentation addresses', async () => {
    const { cluster, warnings } = await load(starterFile({ withK0sConfig: true }));
    expect(cluster.hosts).toMatchObject([
      { name: '192.0.2.1', role: 'controller' },
      { name: '192.0.2.2', role: 'worker' },
    ]);
    expect(warnings).toEqual([]);
  });

  it.each([
    [{ controllerCount: 3 }, true],
    [{ controllerCount: 2, withK0sConfig: true }, true],
    [{ withK0sConfig: true }, undefined],
    [{ controllerCount: 3, addresses: ['only'] }, undefined],
  ])('turns on node-local balancing only for several controllers: %o', async (options, enabled) => {
    const { cluster, warnings } = await load(starterFile(options));
    const network = valueAt(cluster.k0s.config, 'spec', 'network');
    expect(valueAt(network, 'nodeLocalLoadBalancing', 'enabled')).toBe(enabled);
    expect(warnings).toEqual([]);
  });

  it('reads addresses as k0sctl does, and IPv6 too', async () => {
    const addresses = ['# hosts', 'ann@a:2222 # first', '', '2001:db8::1', '[2001:db8::2]:23'];
    const { cluster } = await load(starterFile({ addresses, controllerCount: 2, user: 'no', name: '$x: y' }));
    expect(cluster.name).toBe('$x: y');
    expect(cluster.hosts).toMatchObject([
      { name: 'a:2222', role: 'controller', connection: { user: 'ann' } },
      { name: '2001:db8::1', role: 'controller', connection: { user: 'no' } },
      { name: '[2001:db8::2]:23', role: 'worker' },
    ]);
    expect(() => starterFile({ addresses: ['a:port'] })).toThrow('is not [user@]address[:port]');
  });
});

it('renders each controller offline', async () => {
  const data = '{ apiVersion: v1, kind: Namespace, metadata: { name: a } }';
  const { cluster } = await load(
    file({ host: 'dataDir: /data', spec: `manifests: { app: { data: "${data}" } }` }),
  );
  const { configs, manifests, notes } = renderCluster(cluster);
  expect(configs).toMatchObject([{ host: '192.0.2.1', redacted: expect.stringContaining('- 192.0.2.1') }]);
  expect(manifests).toEqual([{ host: '192.0.2.1', stack: 'app', path: '/data/manifests/app/inline.yaml' }]);
  expect(notes[0]).toContain('states no privateAddress');
});

it('publishes a JSON Schema that asks only for what has no default', () => {
  expect(clusterJsonSchema()).toMatchObject({
    required: ['apiVersion', 'kind', 'spec'],
    properties: { spec: { required: ['hosts'], properties: { hosts: { items: { required: ['role'] } } } } },
  });
});
