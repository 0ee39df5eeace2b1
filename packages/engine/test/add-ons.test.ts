import { Readable } from 'node:stream';
import { loadCluster } from '@k0sway/config';
import { describe, expect, test } from 'vitest';
import { withinSchema } from '../src/kube/schema.js';
import { unapproved } from '../src/loop/approval.js';
import { ancestry, hosts, idsOf, stepsOf, World } from './world.js';

const chart = (name: string, order = 0) => ({ name, chartname: `repo/${name}`, namespace: 'apps', order });
const helm = (...charts: object[]) => ({ extensions: { helm: { charts } } });

/** The file has these documents after its own. */
function withDocuments(world: World, ...documents: object[]) {
  const session = world.session.bind(world);
  world.session = async () => {
    const own = await session();
    const spec = { hosts: [{ role: 'single', ssh: { address: 'c1' } }] };
    const file = [{ apiVersion: 'k0sway/v1', kind: 'Cluster', spec }, ...documents];
    const stdin = Readable.from([file.map((document) => JSON.stringify(document)).join('\n---\n')]);
    const { objects } = (await loadCluster({ paths: ['-'], stdin, env: {} })).cluster;
    return { ...own, cluster: { ...own.cluster, objects } };
  };
  return world;
}

describe('charts and the file’s other documents', () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login', namespace: 'apps' } };
  const issuer = { apiVersion: 'example.test/v1', kind: 'Issuer', metadata: { name: 'main' } };

  test('a Secret goes ahead of the charts, and every document follows them', async () => {
    const world = new World({ hosts: hosts('c1 w1'), config: helm(chart('web')) });
    const before = ancestry(await withDocuments(world, secret, issuer).plan());
    expect(before('apply-chart-inputs')).toContain('c1/start');
    expect(before('await-charts')).toContain('apply-chart-inputs');
    expect(before('apply-objects')).toContain('await-charts');
  });

  test('in a running cluster it goes ahead of the controllers, whose restarts wait for Helm', async () => {
    const world = (await World.running({ hosts: hosts('c1 c2 c3'), config: {} })).edit({
      config: helm(chart('web')),
    });
    expect(ancestry(await withDocuments(world, secret).plan())('c1/change')).toContain('apply-chart-inputs');
  });

  test('a document may wait for the kind that a later chart brings', async () => {
    const world = new World({ hosts: hosts('c1'), config: helm(chart('a', 1), chart('b', 2)) });
    const first = await withDocuments(world, issuer).plan();
    expect(stepsOf(first, 'apply-objects')[0]!.action.partly).toBe(true);
    const last = stepsOf(await world.edit({ config: helm(chart('b', 2)) }).plan(), 'apply-objects');
    expect(last[0]!.action.partly).toBeUndefined();
    expect(unapproved(first, { ...first, steps: last })).toEqual([]);
  });
});

describe('the order of charts', () => {
  const config = (provider: string) => ({
    network: { provider },
    ...helm(chart('certs', 1), chart('cilium', 2), chart('web', 3)),
  });
  const awaited = async (world: World) => stepsOf(await world.plan(), 'await-charts')[0]!.action.charts;

  test('gives way to the network while no node is Ready', async () => {
    const world = new World({ hosts: hosts('c1 w1'), config: config('custom') });
    expect(await awaited(world)).toEqual(['certs', 'cilium']);
    expect((await world.plan()).notices.join()).toContain('cilium does not wait');
  });

  test('holds where there is a network', async () => {
    expect(await awaited(new World({ hosts: hosts('c1 w1'), config: config('kuberouter') }))).toEqual([
      'certs',
    ]);
    const world = await World.running({ hosts: hosts('c1 w1'), config: { network: { provider: 'custom' } } });
    expect(await awaited(world.edit({ config: config('custom') }))).toEqual(['certs']);
  });
});

test('the OpenEBS that k0s 1.30 brings stays for as long as the file asks for it', async () => {
  const config = { extensions: { storage: { type: 'openebs_local_storage' } } };
  const world = await World.running({ hosts: hosts('c1'), version: 'v1.30.14+k0s.0', config });
  world.live = { ...world.live, charts: [{ metadata: { name: 'k0s-addon-chart-openebs' }, spec: {} }] };
  expect((await world.plan()).steps).toEqual([]);
  expect(idsOf((await world.edit({ config: {} }).plan()).steps)).toContain('remove-chart/openebs');
});

describe('dynamic configuration', () => {
  async function dynamic(config: object) {
    const world = await World.running({ hosts: hosts('c1'), config, k0s: { dynamicConfig: true } });
    world.live = { ...world.live, dynamicConfig: { spec: {} } };
    return world;
  }

  test.each([
    [{ featureGates: [{ name: 'A', enabled: true }] }, true],
    [{ featureGates: [{ name: 'A', enabled: true, components: ['kube-scheduler'] }] }, false],
    [{ konnectivity: { agentPort: 9132 } }, true],
    [{ konnectivity: { agentPort: 8132, adminPort: 8133 } }, false],
    [{ telemetry: { enabled: true } }, false],
  ])('%j reaches the live object, and restarts the controllers: %s', async (config, restarts) => {
    const ids = idsOf((await (await dynamic({})).edit({ config }).plan()).steps);
    expect(ids).toContain('update-dynamic-config');
    expect(ids.includes('c1/change')).toBe(restarts);
  });

  test('a field that the API drops is told of, and not set again and again', async () => {
    const world = await dynamic({ podSecurityPolicy: { defaultPolicy: 'open' } });
    world.live = { ...world.live, configSchema: { properties: { spec: { properties: { network: {} } } } } };
    const { steps, notices } = await world.plan();
    expect(steps).toEqual([]);
    expect(notices.join()).toContain('spec.podSecurityPolicy.defaultPolicy');
  });

  test('maps and free-form values keep their keys', () => {
    const free = { 'x-kubernetes-preserve-unknown-fields': true };
    const schema = {
      properties: { args: { additionalProperties: {} }, list: { items: { properties: { values: free } } } },
    };
    expect(
      withinSchema({ args: { a: 'b' }, list: [{ values: { c: { d: 1 } }, stray: 1 }], stray: 1 }, schema),
    ).toEqual({
      args: { a: 'b' },
      list: [{ values: { c: { d: 1 } } }],
    });
  });
});
