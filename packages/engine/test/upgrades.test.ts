import { describe, expect, test } from 'vitest';
import { reportOf } from '../src/loop/outcome.js';
import type { Step } from '../src/plan/step.js';
import { schedule } from '../src/run/scheduler.js';
import { nodeObject } from './facts.js';
import { ancestry, hosts, idsOf, stepsOf, V33, V34, World } from './world.js';

const V36 = 'v1.36.3+k0s.2';
const V37 = 'v1.37.1+k0s.0';

async function upgrading(names: string, from: string, to: string) {
  return (await World.running({ hosts: hosts(names), version: from })).edit({ version: to });
}

describe('versions', () => {
  test.each([
    [V34, 'v1.34.3+k0s.1', false, undefined],
    ['v1.34.3+k0s.1', V34, false, 'downgrade'],
    [V34, 'v1.34.2+k0s.0', false, 'downgrade'],
    [V34, 'v1.34.2+k0s.0', true, undefined],
    [V34, V33, true, 'downgrade'],
    [V33, 'v1.35.1+k0s.0', true, 'minor-skipped'],
  ])('%s to %s, downgrades allowed: %s, is refused as %s', async (from, to, allowDowngrade, code) => {
    expect(await (await upgrading('c1 w1', from, to)).refusal({ allowDowngrade })).toBe(code);
  });

  test('a new version with the digest of the old one is refused before anything stops', async () => {
    const world = await upgrading('c1 w1', V33, V34);
    expect(await world.edit({ k0s: { sha256: world.facts.c1!.binary!.sha256 } }).refusal()).toBe(
      'wrong-binary',
    );
  });

  test('a skipped minor names the one to go through', async () => {
    await expect((await upgrading('c1', V33, 'v1.35.1+k0s.0')).plan()).rejects.toThrow('v1.34 first');
  });

  test('a new +k0s.N is an upgrade, and needs no backup', async () => {
    const plan = await (await upgrading('c1 w1', V34, 'v1.34.3+k0s.1')).plan();
    expect(idsOf(plan.steps)).toEqual(['c1/stage', 'w1/stage', 'c1/change', 'w1/change']);
  });

  test('a new minor is backed up before any controller stops', async () => {
    const plan = await (await upgrading('c1 c2 c3', V33, V34)).plan();
    expect(ancestry(plan)('c1/change')).toContain('c1/backup');
  });

  test.each(['c1', 'c1 c2 c3 w1'])('the backup of %s runs beside the staging', async (names) => {
    const plan = await (await upgrading(names, V33, V34)).plan();
    const staging = idsOf(stepsOf(plan, 'stage'));
    expect([...ancestry(plan)('c1/backup')]).toEqual([]);
    expect([...ancestry(plan)('c1/change')]).toEqual(expect.arrayContaining([...staging, 'c1/backup']));
  });

  test('a staging that fails beside the backup has changed nothing', async () => {
    const world = await upgrading('c1 w1', V33, V34);
    const plan = await world.plan();
    const execute = async ({ id }: Step) =>
      id === 'w1/stage' ? Promise.reject(new Error('corrupt')) : 'done';
    const results = await schedule(plan, execute, { signal: new AbortController().signal, emit: () => {} });
    const report = reportOf(results, await world.declare(), plan);
    expect(report.steps.filter(({ status }) => status === 'done').map(({ id }) => id)).toEqual([
      'c1/stage',
      'c1/backup',
    ]);
    expect(report).toMatchObject({ changed: false, hosts: Array(2).fill({ outcome: 'untouched' }) });
  });

  test('a worker may not get ahead of the controllers', async () => {
    const world = await upgrading('c1 w1', V33, V34);
    expect(await world.refusal({ scope: 'upgrade', hosts: ['w1'] })).toBe('version-skew');
  });

  test('a pool stays on its own version', async () => {
    const world = await upgrading('c1 w1 w2', V33, V34);
    const plan = await world
      .edit({ hosts: { w2: { pool: 'old' } }, pools: { old: { version: V33 } } })
      .plan();
    expect(idsOf(stepsOf(plan, 'change'))).toEqual(['c1/change', 'w1/change']);
  });
});

describe('hazards', () => {
  test.each([
    ['3.5.21', 'etcd-too-old'],
    ['3.5.26', undefined],
  ])('etcd %s on the host, whatever the tag of k0s, gives %s', async (etcdVersion, code) => {
    expect(await (await upgrading('c1', V33, V34)).set('c1', { etcdVersion }).refusal()).toBe(code);
  });

  test('etcd 3.6 does not join members that are too old for it', async () => {
    const world = (await upgrading('c1', V33, V34)).set('c1', { etcdVersion: '3.5.21' });
    expect(await world.edit({ hosts: { c1: { reset: true }, c2: {} } }).refusal()).toBe('etcd-too-old');
  });

  test.each([
    ['3.6.7', 'etcd-too-old'],
    ['3.6.11', undefined],
  ])('etcd %s before 1.37 gives %s', async (etcdVersion, code) => {
    expect(await (await upgrading('c1', V36, V37)).set('c1', { etcdVersion }).refusal()).toBe(code);
  });
});

describe('the undo of each controller', () => {
  const undos = async (world: World, selected?: string[]) =>
    stepsOf(await world.plan({ hosts: selected }), 'change').map(({ action }) => action.undo);

  test.each([
    ['c1', V33, V34, ['datastore']],
    ['c1 c2 c3', V33, V34, ['files', 'files', 'while-etcd-unchanged']],
    ['c1 c2 c3', V34, 'v1.34.4+k0s.0', ['files', 'files', 'files']],
  ])('%s from %s to %s', async (names, from, to, expected) => {
    expect(await undos(await upgrading(names, from, to))).toEqual(expected);
  });

  test.each([
    [V36, V37, '3.6.14'],
    [V37, 'v1.38.1+k0s.0', '3.7.1'],
  ])(
    'the last controller from %s to %s goes back only while etcd has not moved on',
    async (from, to, etcdVersion) => {
      const world = await upgrading('c1 c2 c3', from, to);
      for (const name of ['c1', 'c2', 'c3']) world.set(name, { etcdVersion });
      expect(await undos(world)).toEqual(['files', 'files', 'while-etcd-unchanged']);
    },
  );

  test('a sole controller that only restarts keeps its data as it is', async () => {
    const world = await World.running({ hosts: hosts('c1') });
    expect(await undos(world.edit({ hosts: { c1: { installFlags: ['--debug'] } } }))).toEqual(['files']);
  });

  test('one that crosses while others stay behind can simply go back', async () => {
    expect(await undos(await upgrading('c1 c2 c3', V33, V34), ['c1'])).toEqual(['files']);
  });
});

describe('quorum and windows', () => {
  test.each([
    [false, 'quorum'],
    [true, undefined],
  ])('a silent fourth member (learner: %s) gives %s', async (learner, code) => {
    const world = await upgrading('c1 c2 c3', V33, V34);
    const members = [...world.live.members!, { name: '', address: '10.0.1.9', learner }];
    world.live = { ...world.live, members };
    expect(await world.refusal()).toBe(code);
  });

  test('a controller that is down goes first', async () => {
    const plan = await (await upgrading('c1 c2 c3', V33, V34)).befall('c3', 'stopped').plan();
    expect(idsOf(stepsOf(plan, 'change'))).toEqual(['c3/change', 'c1/change', 'c2/change']);
  });

  test('none is stopped while another is down and outside the run', async () => {
    const world = (await upgrading('c1 c2 c3', V33, V34)).befall('c3', 'stopped');
    expect(await world.refusal({ hosts: ['c1'] })).toBe('quorum');
  });

  test('workers that are not Ready, or dead, take up the window', async () => {
    const world = (await upgrading('c1 w1 w2 w3 w4', V33, V34)).edit({ options: { maxUnavailable: 3 } });
    expect((await world.plan()).capacity.workers).toBe(3);
    world.live = { ...world.live, nodes: [nodeObject('w1', V33, false), ...world.live.nodes.slice(1)] };
    world.dead.add('w2');
    expect((await world.plan()).capacity.workers).toBe(1);
    expect((await world.plan({ hosts: ['c1', 'w3', 'w4'] })).capacity.workers).toBe(1);
    expect(await world.edit({ options: { maxUnavailable: 1 } }).refusal()).toBe('max-unavailable');
  });
});

describe('a certificate with ten days left', () => {
  test.each([
    ['is renewed by a restart', {}, ['c1/change']],
    ['is left where they last only two weeks', { api: { ca: { certificatesExpireAfter: '336h' } } }, []],
  ])('%s', async (_, config, steps) => {
    const world = await World.running({ hosts: hosts('c1'), config });
    world.set('c1', { certificates: [{ name: 'admin.crt', ca: false, expiresAt: '2026-06-11T00:00Z' }] });
    expect(idsOf((await world.plan({ now: '2026-06-01T00:00Z' })).steps)).toEqual(steps);
  });
});

describe('maintenance windows', () => {
  const maintenanceWindow = { day: 'Sunday', start: '02:00', duration: '2h' };
  const [open, closed] = [{ now: '2026-06-07T03:00Z' }, { now: '2026-06-08T03:00Z' }];

  test("a pool's window holds back its own workers alone", async () => {
    const world = await upgrading('c1 w1 w2', V33, V34);
    world.edit({ hosts: { w2: { pool: 'night' } }, pools: { night: { maintenanceWindow } } });
    const plan = await world.plan(closed);
    expect(idsOf(plan.deferred)).toEqual(['w2/change']);
    expect(idsOf(stepsOf(plan, 'change'))).toEqual(['c1/change', 'w1/change']);
    expect(plan.notices.join()).toContain('--ignore-window');
    expect((await world.plan(open)).deferred).toEqual([]);
    expect((await world.plan({ ...closed, ignoreWindow: true })).deferred).toEqual([]);
  });

  // A step that was left in would be planned again in every round.
  test.each([
    ['an upgrade', {}],
    ['a new worker behind an upgrade', { w2: {} }],
    ['a removal with a hook', { w1: { reset: true, hooks: { reset: { before: ['true'] } } } }],
  ])('nothing is done towards %s that must wait', async (_, edited) => {
    const world = await upgrading('c1 w1', V33, V34);
    const plan = await world.edit({ hosts: edited, options: { maintenanceWindow } }).plan(closed);
    expect(idsOf(plan.deferred)).toContain('c1/change');
    expect(idsOf(plan.steps)).toEqual([]);
  });

  test('a removal that must wait does not run its hook', async () => {
    const world = await World.running({ hosts: hosts('c1 w1'), options: { maintenanceWindow } });
    world.edit({ hosts: { w1: { reset: true, hooks: { reset: { before: ['true'] } } } } });
    expect(idsOf((await world.plan(closed)).steps)).toEqual([]);
  });
});
