import { describe, expect, test } from 'vitest';
import type { Plan } from '../src/plan/step.js';
import { nodeObject } from './facts.js';
import { ancestry, type File, hosts, idsOf, stepsOf, V33, V34, World } from './world.js';

const profile = (name: string, values: object) => ({ workerProfiles: [{ name, values }] });
const balancing = { network: { nodeLocalLoadBalancing: { enabled: true } } };
const restarts = (plan: Plan) => idsOf(stepsOf(plan, 'change'));
const restartedWorkers = (plan: Plan) => restarts(plan).flatMap((id) => /^w\d/.exec(id) ?? []);
const servers = (plan: Plan) =>
  Object.fromEntries(
    stepsOf(plan, 'change').flatMap(({ host, action }) =>
      action.swap.server ? [[host, action.swap.server]] : [],
    ),
  );

/** As the first release left it. */
function withoutSettings(world: World) {
  for (const [name, { record }] of Object.entries(world.facts)) {
    const { workerSettings, firstWorkerSettings, ...older } = record!;
    world.set(name, { record: older });
  }
  return world;
}

/** Carries out the change of these controllers, as a run does that is then interrupted. */
async function reconfigure(world: World, ...names: string[]) {
  for (const { config, record, host } of await Promise.all(names.map((name) => world.target(name))))
    world.set(host.name, { config, record: JSON.parse(JSON.stringify(record)) });
  return world;
}

describe('worker profiles', () => {
  const file: File = { hosts: { ...hosts('c1 w1'), w2: { installFlags: ['--profile=big'] } }, config: {} };

  test.each([
    [profile('default', { maxPods: 200 }), ['w1']],
    [profile('big', { maxPods: 200 }), ['w2']],
    [profile('unused', { maxPods: 200 }), []],
    [balancing, ['w1', 'w2']],
    [{ network: { nodeLocalLoadBalancing: { enabled: false, type: 'EnvoyProxy' } } }, []],
    [{ featureGates: [{ name: 'A', enabled: true }] }, ['w1', 'w2']],
    [{ featureGates: [{ name: 'A', enabled: true, components: ['kube-apiserver'] }] }, []],
    [{ images: { pause: { image: 'example.test/pause', version: '1' } } }, ['w1', 'w2']],
    [{ network: { clusterDomain: 'cluster.local' }, konnectivity: { agentPort: 8133 } }, []],
  ])('%j restarts %j, when it comes and when it goes', async (config, expected) => {
    expect(restartedWorkers(await (await World.running(file)).edit({ config }).plan())).toEqual(expected);
    const world = await World.running({ ...file, config });
    expect((await world.plan()).steps).toEqual([]);
    expect(restartedWorkers(await world.edit({ config: {} }).plan())).toEqual(expected);
  });

  test('to name the default balancer restarts no worker', async () => {
    const config = { network: { nodeLocalLoadBalancing: { enabled: true, type: 'EnvoyProxy' } } };
    const world = await World.running({ ...file, config: balancing });
    expect(restartedWorkers(await world.edit({ config }).plan())).toEqual([]);
  });

  test('workers restart, and join, only once the profiles are out', async () => {
    const plan = await (await World.running(file)).edit({ config: balancing, hosts: hosts('w3') }).plan();
    expect(ancestry(plan)('await-profiles')).toContain('c1/change');
    for (const id of ['w1/change', 'w3/start']) expect(ancestry(plan)(id)).toContain('await-profiles');
  });

  test('a cluster of the first release is taken over with no restart', async () => {
    const config = {
      ...balancing,
      api: { externalAddress: 'api.example' },
      ...profile('big', { maxPods: 9 }),
    };
    expect(restarts(await withoutSettings(await World.running({ ...file, config })).plan())).toEqual([]);
  });

  test.each([false, true])(
    'a run that ended after the controllers is carried on (older: %s)',
    async (older) => {
      const world = await World.running(file);
      await reconfigure((older ? withoutSettings(world) : world).edit({ config: balancing }), 'c1');
      expect(restarts(await world.plan())).toEqual(['w1/change', 'w2/change']);
      expect(restarts(await world.plan({ hosts: ['w2'] }))).toEqual(['w2/change']);
    },
  );

  test('a worker whose restart failed on a profile restarts again, though the file is put back', async () => {
    const world = await World.running(file);
    const record = world.facts.w1!.record!;
    world.set('w1', { record: { ...record, workerSettings: { ...record.workerSettings, inDoubt: true } } });
    expect(restarts(await world.plan())).toEqual(['w1/change']);
  });

  test('no worker restarts for what the controllers are not given', async () => {
    const world = (await World.running(file)).edit({ config: balancing });
    expect(restarts(await world.plan({ hosts: ['w1'] }))).toEqual([]);
    expect(restartedWorkers(await world.plan({ scope: 'helm' }))).toEqual([]);
  });

  test('a controller that runs pods restarts again once they are out, unless its minor is new', async () => {
    const world = await World.running({
      hosts: hosts('c1', { role: 'controller+worker' }),
      version: V33,
      config: {},
    });
    const plan = await world.edit({ config: profile('default', { maxPods: 200 }) }).plan();
    expect(idsOf(plan.steps)).toEqual(['c1/stage', 'c1/change', 'await-profiles', 'c1/change/after']);
    expect(stepsOf(plan, 'change').map(({ action }) => action.swap.profile)).toEqual([undefined, true]);
    expect(restarts(await world.edit({ version: V34 }).plan())).toEqual(['c1/change']);
  });

  test('under dynamic configuration, the live object changes first and its defaults restart nobody', async () => {
    const world = await World.running({ ...file, config: balancing, k0s: { dynamicConfig: true } });
    const nodeLocalLoadBalancing = { enabled: true, type: 'EnvoyProxy' };
    world.live = { ...world.live, dynamicConfig: { spec: { network: { nodeLocalLoadBalancing } } } };
    expect(restarts(await withoutSettings(world).plan())).toEqual([]);
    const plan = await world.edit({ config: { ...balancing, ...profile('big', { maxPods: 9 }) } }).plan();
    expect(restarts(plan)).toEqual(['w2/change']);
    expect(ancestry(plan)('w2/change')).toContain('update-dynamic-config');
  });

  test('a pool on an older minor is told of, as a restart would bring it nothing', async () => {
    const world = await World.running({
      hosts: { c1: {}, w1: { pool: 'old' } },
      pools: { old: { version: V33 } },
      config: {},
    });
    const plan = await world.edit({ config: balancing }).plan();
    expect(restartedWorkers(plan)).toEqual([]);
    expect(plan.notices.join()).toContain('w1 gets it once');
  });
});

describe('the server that a kubelet follows', () => {
  const running = (names: string, config: object = {}) => World.running({ hosts: hosts(names), config });
  const port = { api: { port: 7443 } };
  const balancer = (externalAddress: string) => ({ api: { externalAddress } });

  test.each([
    [{}, port, 'https://10.0.1.1:7443'],
    [{}, balancer('a.example'), 'https://a.example:6443'],
    [balancer('a.example'), balancer('b.example'), 'https://b.example:6443'],
    [balancer('a.example'), { api: { externalAddress: 'a.example', port: 7443 } }, 'https://a.example:7443'],
    [balancer('a.example:443'), { api: { externalAddress: 'a.example:443', port: 7443 } }, undefined],
    [balancer('a.example'), {}, 'https://10.0.1.1:6443'],
  ])('from %j to %j it becomes %s, after the controller has changed', async (from, config, server) => {
    const world = withoutSettings(await running('c1 w1', from)).edit({ config });
    const plan = await world.plan();
    expect(servers(plan)).toEqual({ w1: server });
    if (server) expect(ancestry(plan)('w1/change')).toContain('c1/change');
    expect(servers(await (await reconfigure(world, 'c1')).plan())).toEqual({ w1: server });
  });

  test('a new port goes first to a controller that nobody follows, and the workers move before the rest', async () => {
    const world = (await running('c1 c2 c3 w1 w2')).edit({ config: port });
    const plan = await world.plan();
    expect(restarts(plan)).toEqual(['c2/change', 'w1/change', 'w2/change', 'c1/change', 'c3/change']);
    expect(servers(plan).w1).toBe('https://10.0.1.2:7443');
    expect(ancestry(plan)('w1/change')).toContain('c2/change');
    expect([...ancestry(plan)('c1/change')]).toEqual(expect.arrayContaining(['w1/change', 'w2/change']));
    const resumed = await (await reconfigure(world, 'c2')).plan();
    expect(ancestry(resumed)('c1/change')).toContain('w2/change');
  });

  test('in an upgrade they move on the version that they have, and are upgraded last', async () => {
    const world = await World.running({ hosts: hosts('c1 c2 w1'), version: V33, config: {} });
    const plan = await world.edit({ config: port, version: V34 }).plan();
    expect(restarts(plan)).toEqual(['c2/change', 'w1/change/before', 'c1/change', 'w1/change']);
    expect(stepsOf(plan, 'change')[1]!.action).toMatchObject({
      swap: { server: expect.any(String) },
      drain: false,
    });
  });

  test('under node-local balancing, the workers restart again once no controller has the old port', async () => {
    const balanced = { network: { nodeLocalLoadBalancing: { enabled: true } } };
    const world = await World.running({ hosts: { c1: {}, c2: {}, c3: {}, w1: {} }, config: balanced });

    const { steps } = await world.edit({ config: { ...balanced, ...port } }).plan();

    const restarts = steps.flatMap(({ action, host }) => (action.kind === 'change' ? [host] : []));
    expect(restarts).toEqual(['c2', 'w1', 'c1', 'c3', 'w1']);
  });

  test('a controller that runs pods takes its own new port in the same change', async () => {
    const world = await World.running({ hosts: hosts('c1', { role: 'single' }), config: {} });
    world.set('c1', { kubeletServer: 'https://localhost:6443' });
    expect(servers(await world.edit({ config: port }).plan())).toEqual({ c1: 'https://localhost:7443' });
  });

  test('an odd server stays while its node is Ready, and a stranded worker is brought back', async () => {
    const world = (await running('c1 w1', port)).set('w1', { kubeletServer: 'https://10.0.1.1:6443' });
    expect(servers(await world.plan())).toEqual({});
    world.live = { ...world.live, nodes: [nodeObject('w1', V34, false)] };
    expect(servers(await world.plan())).toEqual({ w1: 'https://10.0.1.1:7443' });
  });

  test('the port does not change under a worker that is still to be drained', async () => {
    const going = { w2: { reset: true } };
    const direct = await running('c1 w1 w2');
    expect(await direct.edit({ config: port, hosts: going }).refusal()).toBe('stranded-worker');
    const behind = await running('c1 w1 w2', balancer('a.example:443'));
    const config = { api: { externalAddress: 'a.example:443', port: 7443 } };
    expect(await behind.edit({ config, hosts: going }).refusal()).toBeUndefined();
  });

  test('the port does not change while a worker has to wait for its window', async () => {
    const maintenanceWindow = { day: 'Sunday', start: '02:00', duration: '2h' };
    const world = await World.running({
      hosts: { c1: {}, w1: { pool: 'a' } },
      pools: { a: { maintenanceWindow } },
      config: {},
    });
    const now = '2026-01-07T12:00:00Z';
    expect(await world.edit({ config: port }).refusal({ now })).toBe('stranded-worker');
    expect(await world.refusal({ now, ignoreWindow: true })).toBeUndefined();
  });
});
