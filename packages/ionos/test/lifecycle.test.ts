import { describe, expect, it } from 'vitest';
import { BERLIN, startCloud } from './support/cloud.js';
import { apply, DELETE, UPDATE, WEB } from './support/run.js';

const ips = (count: number, from = 1) => Array.from({ length: count }, (_, n) => `203.0.113.${from + n}`);
const scaled = { nodeCount: 4, autoScaling: { minNodeCount: 1, maxNodeCount: 5 } };
const route = (n: number) => ({ network: `10.${n}.0.0/16`, gatewayIp: '10.0.0.1' });
const furnished = {
  lans: [
    { id: 2, dhcp: false, routes: [route(2), route(1)] },
    { id: 1, dhcp: true, routes: [] },
  ],
  labels: { camelKey: 'a', snake_key: 'b' },
  annotations: { 'example.com/someNote': 'x' },
  serverType: 'VCPU',
  taints: [{ key: 'gpu', effect: 'NoSchedule' }],
};

describe('creating', () => {
  it('fills in the zone and starts at the minimum', async () => {
    const cloud = await startCloud();
    await apply(cloud, {
      ...WEB,
      node_count: undefined,
      auto_scaling: { min_node_count: 3, max_node_count: 4 },
    });
    expect(cloud.writes[0]!.properties).toMatchObject({
      nodeCount: 3,
      availabilityZone: 'AUTO',
      datacenterId: BERLIN,
    });
  });

  it('resumes the wait that an earlier run left', async () => {
    const cloud = await startCloud();
    expect((await apply(cloud, { ...WEB, wait: false })).nodepool!.metadata.state).toBe('DEPLOYING');
    expect(await apply(cloud, WEB)).toMatchObject({
      changed: false,
      nodepool: { metadata: { state: 'ACTIVE' } },
    });
    expect(cloud.methods).toEqual(['POST']);
  });

  it('does not take a pool that is being destroyed for the wanted one', async () => {
    const cloud = await startCloud();
    cloud.add({}, 'DESTROYING');
    expect((await apply(cloud, WEB)).action).toBe('create');
  });

  it('ends the wait at a failed state, and fails again on the next run', async () => {
    const cloud = await startCloud();
    cloud.script.POST = ['DEPLOYING', 'FAILED', 'ACTIVE'];
    const failure = { code: 'ionos-pool-failed', details: { state: 'FAILED' } };
    await expect(apply(cloud, WEB)).rejects.toMatchObject(failure);
    await expect(apply(cloud, WEB)).rejects.toMatchObject(failure);
  });

  it('gives up at wait_timeout', async () => {
    const cloud = await startCloud();
    cloud.script.POST = [];
    const run = apply(cloud, { ...WEB, wait_timeout: 1 }, { pollMs: 60_000 });
    await expect(run).rejects.toMatchObject({ code: 'ionos-wait-timeout' });
  });
});

describe('updating', () => {
  it('keeps every field that is left out', async () => {
    const cloud = await startCloud();
    cloud.add({ ...furnished, publicIps: ips(4) });
    const result = await apply(cloud, { ...UPDATE, node_count: 3 });
    expect(result.changes).toEqual([{ field: 'node_count', from: 2, to: 3, immutable: false }]);
    expect(result.nodepool).toMatchObject({
      metadata: { state: 'ACTIVE' },
      properties: { labels: furnished.labels },
    });
    expect(cloud.writes[0]!.properties).toMatchObject({
      ...furnished,
      lans: [
        { id: 1, dhcp: true },
        { id: 2, dhcp: false, routes: [route(1), route(2)] },
      ],
      publicIps: ips(4),
      k8sVersion: '1.31.4',
    });
  });

  it.each([
    { lans: [{ id: '1' }, { id: 2 }] },
    { public_ips: ips(6).reverse() },
    { node_count: 2 },
    { k8s_version: '1.31.2' },
    { k8s_version: 1.31 },
    { datacenter: BERLIN.toUpperCase() },
    { maintenance_window: { day_of_the_week: 'Friday', time: '22:00:08' } },
    { maintenance_window: { day_of_the_week: 'Saturday', time: '00:00:08+02:00' } },
  ])('sees no change in %j', async (parameters) => {
    const cloud = await startCloud();
    cloud.add({ ...furnished, ...scaled, publicIps: ips(6) });
    expect(await apply(cloud, { ...UPDATE, ...parameters })).toMatchObject({
      changed: false,
      action: 'none',
    });
    expect(cloud.writes).toEqual([]);
  });

  it('clears what is given empty, once', async () => {
    const cloud = await startCloud();
    cloud.add({ ...furnished, ...scaled, publicIps: ips(6) });
    const cleared = { lans: [], labels: {}, annotations: {} };
    const parameters = {
      ...UPDATE,
      ...cleared,
      public_ips: [],
      auto_scaling: { min_node_count: 0, max_node_count: 0 },
    };
    await apply(cloud, parameters);
    const autoScaling = { minNodeCount: null, maxNodeCount: null };
    expect(cloud.writes[0]!.properties).toEqual(
      expect.objectContaining({ ...cleared, publicIps: [], autoScaling, nodeCount: 4 }),
    );
    expect((await apply(cloud, parameters)).changed).toBe(false);
  });

  it("sends the autoscaler's latest count, within the new bounds", async () => {
    const cloud = await startCloud();
    const pool = cloud.add(scaled);
    const approve = async () => void (pool.properties.nodeCount = 5);
    await apply(cloud, { ...UPDATE, node_count: 1, labels: { a: 'b' } }, { approve });
    await apply(cloud, { ...UPDATE, auto_scaling: { min_node_count: 1, max_node_count: 3 } });
    expect(cloud.writes.map(({ properties }) => properties!.nodeCount)).toEqual([5, 3]);
  });

  it('waits for a busy pool before it writes', async () => {
    const cloud = await startCloud();
    cloud.add({}, 'MAINTENANCE', ['MAINTENANCE', 'MAINTENANCE', 'ACTIVE']);
    await apply(cloud, { ...UPDATE, node_count: 3 });
    expect(cloud.writes[0]!.states).toEqual(['ACTIVE']);
  });

  it.each([
    [{ node_count: 3 }, ['DESTROYING']],
    [{ node_count: 3 }, ['MAINTENANCE', 'DESTROYING']],
    [{ ram_size: 4096, allow_replace: true }, ['DESTROYING']],
  ])('writes nothing for %j when the pool turns %j after the plan', async (parameters, upcoming) => {
    const cloud = await startCloud();
    cloud.add({}, 'ACTIVE', upcoming);
    await expect(apply(cloud, { ...UPDATE, ...parameters })).rejects.toThrow('is DESTROYING');
    expect(cloud.writes).toEqual([]);
  });

  it('does not take the old ACTIVE state for the end of the update', async () => {
    const cloud = await startCloud();
    cloud.add();
    cloud.script.PUT = ['ACTIVE', 'UPDATING', 'FAILED_UPDATING'];
    await expect(apply(cloud, { ...UPDATE, node_count: 3 })).rejects.toThrow('FAILED_UPDATING');
  });

  it('says so when there is no pool to update', async () => {
    expect(await apply(await startCloud(), UPDATE)).toMatchObject({
      changed: false,
      notes: [expect.stringContaining('no node pool')],
    });
  });
});

describe('replacing', () => {
  const bigger = { ...UPDATE, ram_size: 4096, allow_replace: true };

  it('inherits, and deletes the old pool only once the new one is active, even with wait off', async () => {
    const cloud = await startCloud();
    const old = cloud.add({ ...furnished, ...scaled });
    const result = await apply(cloud, { ...bigger, wait: false });
    expect(cloud.methods).toEqual(['POST', 'DELETE']);
    expect(cloud.writes[0]!.properties).toMatchObject({
      ...scaled,
      ramSize: 4096,
      lans: [{ id: 1 }, { id: 2 }],
    });
    expect(cloud.writes[1]).toMatchObject({
      line: expect.stringContaining(old.id),
      states: ['ACTIVE', 'ACTIVE'],
    });
    expect(result).toMatchObject({ action: 'replace', changed: true });
    expect(cloud.pools.map(({ id }) => id)).toEqual([result.id]);
  });

  it('keeps the old pool when the new one fails', async () => {
    const cloud = await startCloud();
    const old = cloud.add();
    cloud.script.POST = ['FAILED'];
    const failure = { code: 'ionos-pool-failed', details: { kept: old.id } };
    await expect(apply(cloud, bigger)).rejects.toMatchObject(failure);
    await expect(apply(cloud, bigger)).rejects.toMatchObject(failure);
    expect(cloud.methods).toEqual(['POST']);
  });

  it('finishes a replacement that was interrupted', async () => {
    const cloud = await startCloud();
    cloud.add();
    const stop = new AbortController();
    const onEvent = ({ type }: { type: string }) => type === 'state' && stop.abort(new Error('stopped'));
    await expect(apply(cloud, bigger, { signal: stop.signal, onEvent })).rejects.toThrow('stopped');
    await apply(cloud, bigger);
    expect(cloud.methods).toEqual(['POST', 'DELETE']);
    expect(cloud.pools).toMatchObject([{ properties: { ramSize: 4096 } }]);
  });
});

describe('deleting', () => {
  it('removes a failed pool, and is content when it is gone', async () => {
    const cloud = await startCloud();
    const { id } = cloud.add({}, 'FAILED');
    cloud.script.DELETE = ['FAILED', 'DESTROYING', 'GONE'];
    expect(await apply(cloud, { ...DELETE, k8s_nodepool: id })).toMatchObject({ action: 'delete', id });
    expect(cloud.pools).toEqual([]);
    expect((await apply(cloud, DELETE)).changed).toBe(false);
  });

  it('awaits a pool that is already going, and reports a deletion that fails', async () => {
    const cloud = await startCloud();
    cloud.add({}, 'DESTROYING', ['DESTROYING', 'FAILED_DESTROYING']);
    await expect(apply(cloud, DELETE)).rejects.toThrow('FAILED_DESTROYING');
    expect(cloud.writes).toEqual([]);
  });
});

it.each([
  ['ionos-replace-not-allowed', { ...UPDATE, cores_count: 2 }],
  ['ionos-addresses-held', { ...UPDATE, cores_count: 2, allow_replace: true }],
  ['ionos-name-taken', { ...UPDATE, name: 'twin', allow_replace: true }],
  ['ionos-lans-needed', { ...UPDATE, datacenter: 'frankfurt', allow_replace: true }],
  ['ionos-too-few-addresses', { ...UPDATE, node_count: 3 }],
  ['ionos-downgrade', { ...UPDATE, k8s_version: '1.9.9' }],
  ['ionos-ambiguous-name', { ...DELETE, k8s_nodepool: 'twin' }],
  ['ionos-ambiguous-name', { ...UPDATE, k8s_nodepool: 'twin', allow_replace: true }],
  ['ionos-count-missing', { ...WEB, name: 'new', node_count: undefined }],
  ['ionos-not-found', { ...UPDATE, datacenter: 'berl' }],
  ['ionos-not-found', { ...DELETE, k8s_cluster: 'pro' }],
])('stops with %s before any change', async (code, parameters) => {
  const cloud = await startCloud();
  for (const properties of [{ ...furnished, publicIps: ips(3) }, { name: 'twin' }, { name: 'twin' }])
    cloud.add(properties);
  await expect(apply(cloud, parameters)).rejects.toMatchObject({ code });
  expect(cloud.writes).toEqual([]);
});
