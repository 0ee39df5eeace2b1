import { K0swayError } from '@k0sway/secrets';
import { expect, test } from 'vitest';
import { autopilotName } from '../src/declare/autopilot-name.js';
import { reportOf } from '../src/loop/outcome.js';
import { ancestry, hosts, idsOf, stepsOf, V33, V34, World } from './world.js';

const autopilot = { strategy: 'autopilot', scope: 'upgrade' } as const;

async function upgrading(from = V33, to = V34) {
  return (await World.running({ hosts: hosts('w1 c1 c2 c3 w2'), version: from })).edit({ version: to });
}

test('a controller tries the binary, and the cluster is backed up, before the hand-over', async () => {
  const plan = await (await upgrading()).plan(autopilot);
  expect([...ancestry(plan)('start-autopilot')].sort()).toEqual(['c1/backup', 'c1/try-binary']);
  expect(stepsOf(plan, 'start-autopilot')[0]!.guards).toEqual(['quorum']);
});

test('a binary that fails its trial has changed nothing', async () => {
  const world = await upgrading();
  const plan = await world.plan(autopilot);
  const failed = {
    step: stepsOf(plan, 'try-binary')[0]!,
    status: 'failed',
    error: new K0swayError('wrong-binary', ''),
  } as const;
  expect(reportOf([failed], await world.declare(), plan).changed).toBe(false);
});

test('the hand-over waits for the window of every pool that it would disturb', async () => {
  const maintenanceWindow = { day: 'Sunday', start: '02:00', duration: '2h' };
  const world = await upgrading();
  world.edit({ hosts: { w2: { pool: 'night' } }, pools: { night: { maintenanceWindow } } });
  const stepsAt = async (now: string, only?: string[]) =>
    idsOf((await world.plan({ ...autopilot, now, hosts: only })).steps);

  expect(await stepsAt('2026-06-08T03:00Z')).toEqual([]);
  expect(await stepsAt('2026-06-07T03:00Z')).toContain('start-autopilot');
  expect(await stepsAt('2026-06-08T03:00Z', ['c1', 'c2', 'c3', 'w1'])).toContain('start-autopilot');
});

test.each([{ enabled: false }, { force: false }, { deleteEmptyDirData: false }, { podSelector: 'app=web' }])(
  'workers are not handed over under the drain options %j, which it would ignore',
  async (drain) => {
    const world = (await upgrading()).edit({ options: { drain } });
    expect(await world.refusal(autopilot)).toBe('not-for-autopilot');
    expect(await world.refusal({ ...autopilot, hosts: ['c1', 'c2', 'c3'] })).toBeUndefined();
  },
);

test('nor is a node whose cordon it would lift', async () => {
  const world = await upgrading();
  const [first, ...rest] = world.live.nodes;
  world.live = { ...world.live, nodes: [{ ...first!, spec: { unschedulable: true } }, ...rest] };
  await expect(world.plan(autopilot)).rejects.toThrow(/w1: .*cordon/);
});

test('nor a joined host, for the release that reads its token at every start', async () => {
  await expect((await upgrading(V34, 'v1.35.1+k0s.0')).plan(autopilot)).rejects.toThrow('join token');
  expect(await (await upgrading(V34, 'v1.35.2+k0s.0')).refusal(autopilot)).toBeUndefined();
});

test('nor a worker that it knows by another name than its node’s', async () => {
  const refusal = async (w1: object) => {
    const world = await World.running({ hosts: { c1: {}, w1 }, version: V33 });
    return world.set('w1', {}, { hostname: 'ip-10' }).edit({ version: V34 }).refusal(autopilot);
  };
  expect(await refusal({})).toBe('not-for-autopilot');
  expect(await refusal({ environment: { AUTOPILOT_HOSTNAME: 'w1' } })).toBeUndefined();
});

test('a controller goes by its system’s name, whatever its node is called', async () => {
  const world = await World.running({ hosts: { c1: { role: 'controller+worker' } } });
  const target = await world.set('c1', {}, { hostname: 'IP-10' }).target('c1');
  expect([target.nodeName, autopilotName(target)]).toEqual(['c1', 'ip-10']);
});

test.each([
  ['v1.34.11+k0s.0', 'other'],
  ['v1.34.12+k0s.0', 'w1'],
  ['v1.35.9+k0s.0', 'w1'],
  ['v1.36.4+k0s.1', 'other'],
  ['v1.36.5+k0s.0', 'w1'],
  ['v1.37.4+k0s.0', 'w1'],
  ['v1.38.0+k0s.0', 'w1'],
])('with AUTOPILOT_HOSTNAME, a worker on %s goes by %s', async (version, name) => {
  const fields = { environment: { AUTOPILOT_HOSTNAME: 'other' } };
  const world = await World.running({ hosts: { c1: fields, w1: fields }, version });
  expect(autopilotName(await world.target('w1'))).toBe(name);
  expect(autopilotName(await world.target('c1'))).toBe('other');
});
