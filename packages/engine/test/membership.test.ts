import { encodeJoinToken } from '@k0sway/config';
import { Sensitive } from '@k0sway/secrets';
import { describe, expect, test } from 'vitest';
import { OUR_CA } from './authorities.js';
import { ancestry, hosts, idsOf, stepsOf, World } from './world.js';

const running = (names: string) => World.running({ hosts: hosts(names) });

describe('founding', () => {
  test('empty controllers do not found a second cluster under workers of the first', async () => {
    expect(await (await running('c1 w1')).befall('c1', 'wiped').refusal()).toBe('controllers-lost');
  });

  test('nor beside a host that does not answer', async () => {
    const world = new World({ hosts: hosts('c1 w1') });
    world.dead.add('w1');
    expect(await world.refusal()).toBe('cannot-found');
  });

  test('nor does a controller that has lost its datastore and kept its CA', async () => {
    const world = (await running('c1')).befall('c1', 'stopped').set('c1', { datastore: undefined });
    expect(await world.refusal()).toBe('controllers-lost');
  });

  test('a step’s title names no address, so that a plan can show like hosts together', async () => {
    const plan = await new World({ hosts: hosts('c1 w1 w2') }).plan();
    const titlesOn = (name: string) =>
      plan.steps.filter(({ host }) => host === name).map(({ title }) => title);
    expect(titlesOn('w1')).toEqual(titlesOn('w2'));
  });

  test('a founder that was interrupted carries on', async () => {
    const world = (await running('c1')).befall('c1', 'partial').set('c1', { caCertificate: OUR_CA });
    expect(stepsOf(await world.plan(), 'start')).toMatchObject([{ action: { mode: 'found' } }]);
  });

  test('an interrupted reset is finished before anything is founded', async () => {
    const plan = await (await running('c1 w1')).befall('c1', 'resetting').befall('w1', 'wiped').plan();
    expect(idsOf(plan.steps)).toContain('c1/reset');
    expect(stepsOf(plan, 'start')).toEqual([]);
    expect(plan.continues).toBe(true);
  });

  test('controllers that are all stopped start together', async () => {
    const world = await running('c1 c2 c3');
    for (const name of ['c1', 'c2', 'c3']) world.befall(name, 'stopped');
    expect((await world.plan()).steps).toMatchObject(
      Array(3).fill({ action: { mode: 'resume' }, after: [] }),
    );
  });
});

describe('etcd members', () => {
  test("a wiped controller's member is cleared before it joins again", async () => {
    const plan = await (await running('c1 c2 c3')).befall('c2', 'wiped').plan();
    expect(stepsOf(plan, 'leave-etcd')).toMatchObject([{ action: { address: '10.0.1.2' } }]);
    expect(ancestry(plan)('c2/start')).toContain('leave-etcd/c2');
  });

  test('growing from one is announced, and backed up first', async () => {
    const plan = await (await running('c1')).edit({ hosts: hosts('c2') }).plan();
    expect(plan.notices.join()).toContain('suspends');
    expect(ancestry(plan)('c2/start')).toContain('c1/backup');
  });

  test("a clone that shares a controller's system name does not evict it", async () => {
    const world = (await running('c1 c2 c3')).edit({ hosts: { w1: { hostname: 'w1' } } });
    expect(stepsOf(await world.set('w1', {}, { hostname: 'c1' }).plan(), 'leave-etcd')).toEqual([]);
  });

  test('controllers may not share a system name, though the file renames one of them', async () => {
    const world = (await running('c1')).edit({
      hosts: { c2: { role: 'controller+worker', hostname: 'c2' } },
    });
    expect(await world.set('c2', {}, { hostname: 'c1' }).refusal()).toBe('duplicate-etcd-name');
  });

  test('a dead host does not take with it the replacement that has its name', async () => {
    const world = await new World({ hosts: hosts('c1 c2 c4') }).set('c4', {}, { hostname: 'c3' }).settle();
    world.edit({ hosts: { c3: { reset: true } } }).dead.add('c3');
    expect(idsOf((await world.plan()).steps)).toEqual([]);
  });

  test('a host that has left the file is reported and left', async () => {
    const world = await running('c1 c2 c3 w1');
    world.file = { hosts: hosts('c1 c2') };
    const plan = await world.plan();
    expect(plan.steps).toEqual([]);
    expect(plan.notices.join()).toMatch(/node w1.*etcd-member c3/);
  });
});

describe('hosts of another cluster', () => {
  test('are refused', async () => {
    expect(await (await running('c1 w1')).befall('w1', 'foreign').refusal()).toBe('foreign-host');
  });

  test('are not rebuilt', async () => {
    const world = (await running('c1 w1')).befall('w1', 'foreign');
    world.edit({ hosts: { w1: { pool: 'p', dataDir: '/srv/k0s' } }, pools: { p: { allowReplace: true } } });
    expect(await world.refusal()).toBe('foreign-host');
  });

  test('are not reset with this one', async () => {
    const world = (await running('c1 w1')).befall('w1', 'foreign');
    expect(await world.refusal({ scope: 'remove' })).toBe('foreign-host');
  });

  test('fence nobody by having been recovered', async () => {
    const world = (await running('c1 c2 c3')).befall('c3', 'foreign');
    world.set('c3', { record: { ...world.factsOf('c3').record!, generation: 1 } });
    expect(await world.refusal()).toBe('foreign-host');
  });
});

describe('workers', () => {
  test('move before the controller that they follow is removed', async () => {
    const plan = await (await running('c1 c2 c3 w1')).edit({ hosts: { c1: { reset: true } } }).plan();
    expect(stepsOf(plan, 'change')).toMatchObject([
      { action: { swap: { server: 'https://10.0.1.2:6443' } } },
    ]);
    expect(ancestry(plan)('c1/leave-etcd')).toContain('w1/change');
  });

  test('move too when the balancer came after them', async () => {
    const world = await World.running({
      hosts: hosts('c1 c2 c3 w1'),
      config: { api: { externalAddress: 'api.example' } },
    });
    world.set('w1', { kubeletServer: 'https://10.0.1.1:6443' }).edit({ hosts: { c1: { reset: true } } });
    expect(stepsOf(await world.plan(), 'change')).toMatchObject([
      { action: { swap: { server: 'https://api.example:6443' } } },
    ]);
  });

  test('join only once there is a controller that stays', async () => {
    const plan = await (await running('c1')).edit({ hosts: { c1: { reset: true }, c2: {}, w1: {} } }).plan();
    expect(ancestry(plan)('w1/start')).toContain('c2/start');
  });

  test('are rebuilt only where their pool allows it, a window at a time', async () => {
    const world = (await running('c1 w1 w2 w3')).edit({
      hosts: hosts('w1 w2 w3', { pool: 'p', dataDir: '/srv/k0s' }),
    });
    expect(await world.refusal()).toBe('needs-replace');
    const plan = await world.edit({ pools: { p: { allowReplace: true } } }).plan();
    expect(idsOf(stepsOf(plan, 'reset'))).toEqual(['w1/reset']);
  });

  test('of an outside cluster keep to their window too', async () => {
    const token = new Sensitive('abcdef.0123456789abcdef');
    const joinToken = encodeJoinToken({
      role: 'worker',
      server: 'https://api.example',
      caCertificate: OUR_CA,
      token,
    });
    const world = await World.running({
      hosts: hosts('w1 w2 w3', { pool: 'p' }),
      k0s: { joinToken },
      pools: { p: { allowReplace: true } },
    });
    const plan = await world.edit({ hosts: hosts('w1 w2 w3', { dataDir: '/srv/k0s' }) }).plan();
    expect(idsOf(stepsOf(plan, 'reset'))).toEqual(['w1/reset']);
  });

  test('change role only when named', async () => {
    const world = (await running('c1 w1')).edit({ hosts: { w1: { role: 'controller' } } });
    expect(await world.refusal({ confirmRoleChange: ['c1'] })).toBe('role-change');
    expect(ancestry(await world.plan({ confirmRoleChange: ['w1'] }))('w1/reset')).toContain('w1/stage');
  });
});

test.each([
  [{}, 'c1/prepare'],
  [{ files: [{ data: 'text', dst: '/opt/file' }] }, 'c1/stage'],
])('beside a founder with %j, the others download after %s', async (founder, last) => {
  const plan = await new World({ hosts: { c1: founder, c2: {}, w1: {} } }).plan();
  for (const id of ['c2/stage', 'w1/stage']) {
    const awaited = idsOf(plan.steps).filter(
      (other) => other.startsWith('c1/') && ancestry(plan)(id).has(other),
    );
    expect(awaited.at(-1)).toBe(last);
  }
});
