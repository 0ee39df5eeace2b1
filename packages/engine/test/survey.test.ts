import { K0swayError } from '@k0sway/secrets';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { healthyController } from '../src/kube/controller.js';
import { survey } from '../src/loop/survey.js';
import { probe } from '../src/observe/probe.js';
import type { Session } from '../src/session.js';
import { hosts, World } from './world.js';

vi.mock('../src/observe/probe.js');
beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => void vi.useRealTimers());

/** Runs an operation while one host takes a minute, and then answers or fails. */
async function beside<T>(world: World, late: string, work: (session: Session) => Promise<T>, code?: string) {
  const asked: string[] = [];
  vi.mocked(probe).mockImplementation(async ({ signal }, host) => {
    asked.push(host.name);
    if (host.name === late) {
      await new Promise((resolve, reject) => {
        setTimeout(resolve, 60_000);
        signal.addEventListener('abort', reject);
      });
      if (code) throw new K0swayError(code, 'no answer');
    }
    return { host, facts: world.factsOf(host.name), live: world.live };
  });
  const outcome = work(await world.session()).catch((error) => error.code);
  await vi.runAllTimersAsync();
  return { outcome: await outcome, asked };
}

const running = () => World.running({ hosts: hosts('c1 c2 c3 w1 w2') });
const skipped = (outlook: object) => async (session: Session) => {
  const { observation } = await survey(session, { scope: 'all', inOrder: true, ...outlook });
  return observation.unreachable.map(({ host }) => host.name);
};

test.each([
  ['another worker', { hosts: ['w2'] }, ['w1']],
  ['that worker', { hosts: ['w1'] }, []],
  ['a controller', { hosts: ['c1'] }, []],
  ['a new worker', { hosts: ['w3'] }, []],
  ['a removal', { hosts: ['w2'], scope: 'remove' }, []],
  ['all hosts', { skipUnreachable: true }, []],
])('beside a slow worker, a run on %s waits only if it must', async (_, outlook, expected) => {
  const world = (await running()).edit({ hosts: hosts('w3') });
  expect((await beside(world, 'w1', skipped(outlook))).outcome).toEqual(expected);
});

test('a slow controller is awaited for any change, and not for a call to the API', async () => {
  const world = await running();
  const chosen = async (session: Session) => (await healthyController(session, {})).host.name;
  expect((await beside(world, 'c1', skipped({ hosts: ['w2'] }))).outcome).toEqual([]);
  expect((await beside(world, 'c1', chosen)).outcome).toBe('c2');
  world.befall('c2', 'stopped').befall('c3', 'stopped');
  expect((await beside(world, 'c1', chosen)).outcome).toBe('c1');
});

test.each([
  ['command-timeout', {}, ['w1']],
  ['connection-lost', {}, ['w1']],
  ['host-key-changed', {}, 'host-key-changed'],
  ['command-timeout', { reset: true }, 'command-timeout'],
])('told to skip, a worker with %s and %j gives %j', async (code, fields, expected) => {
  const world = (await running()).edit({ hosts: { w1: fields } });
  expect((await beside(world, 'w1', skipped({ skipUnreachable: true }), code)).outcome).toEqual(expected);
});

test('a worker that is lost is not asked again', async () => {
  const twice = async (session: Session) => {
    const outlook = { scope: 'all', inOrder: true, skipUnreachable: true } as const;
    const { observation } = await survey(session, outlook);
    return skipped({ ...outlook, lost: observation.unreachable })(session);
  };
  const { outcome, asked } = await beside(await running(), 'w1', twice, 'unreachable');
  expect(outcome).toEqual(['w1']);
  expect(asked.filter((name) => name === 'w1')).toHaveLength(1);
});
