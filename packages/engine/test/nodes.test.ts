import { expect, test } from 'vitest';
import { observe } from '../src/observe/observe.js';
import { withSession } from '../src/session.js';
import { answering } from './support.js';
import { clusterOf, hosts, stepsOf, V33, V34, World } from './world.js';

test("a file's destination is probed under the version of the host's pool", async () => {
  const files = [{ src: 'https://files.example/tool-%v', dstDir: '/opt' }];
  const file = { hosts: { c1: {}, w1: { pool: 'old', files } }, pools: { old: { version: V33 } } };
  const options = answering(() => ({ machine: 'x86_64', end: '', 'file-0': 'digest 644 root 0 root 0' }));
  const observed = await withSession(await clusterOf(file), options, (session) => observe(session));
  const wanted = (await new World(file).target('w1')).files.map(({ destination }) => destination);
  expect(wanted).toEqual([expect.stringContaining('v1.33')]);
  expect(Object.keys(observed.hosts[1]!.facts.files)).toEqual(wanted);
});

test.each([
  ['10.244.0.0/24', '10.244.1.0/24'],
  ['10.244.0.0/23', '10.244.2.0/24'],
  ['10.244.0.128/25', '10.244.1.0/24'],
  ['10.244.1.0/24', '10.244.0.0/24'],
  ['10.245.0.0/24', '10.244.0.0/24'],
  ['10.244.0.0/16', 'no-subnet'],
])('beside the stated pod subnet %s, the next host gets %s', async (subnet, expected) => {
  const simpleCni = { plugins: false };
  const world = new World({
    hosts: { c1: {}, w1: { node: { simpleCni } }, w2: { node: { simpleCni: { ...simpleCni, subnet } } } },
  });
  expect((await world.target('w1')).podSubnet ?? (await world.refusal())).toBe(expected);
});

test.each([
  [undefined, 'no-subnet'],
  ['10.244.0.0/24', '10.244.1.0/24'],
])('beside a dead host whose stated pod subnet is %s, a new host gets %s', async (subnet, expected) => {
  const node = (simpleCni = {}) => ({ node: { simpleCni: { plugins: false, ...simpleCni } } });
  const world = await World.running({ hosts: { c1: {}, w1: node(subnet && { subnet }) } });
  world.edit({ hosts: { w2: node() } }).dead.add('w1');
  expect((await world.target('w2')).podSubnet ?? (await world.refusal())).toBe(expected);
  expect(await world.refusal({ hosts: ['c1'] })).toBeUndefined();
});

test.each([
  ['an upgrade', {}, 'change'],
  ['a removal', { reset: true }, 'reset'],
] as const)('%s reads each node no more often in a larger cluster', async (_, edit, kind) => {
  const readsForEachNode = async (size: number) => {
    const workers = Array.from({ length: size }, (__, index) => `w${index + 1}`).join(' ');
    const world = await World.running({ hosts: hosts(`c1 ${workers}`), version: V33 });
    let reads = 0;
    const nodes = world.live.nodes.map(({ metadata, status }) => ({
      status,
      get metadata() {
        reads++;
        return metadata;
      },
    }));
    world.live = { ...world.live, nodes };
    const plan = await world.edit({ hosts: hosts(workers, edit), version: V34 }).plan();
    expect(stepsOf(plan, kind).length).toBeGreaterThanOrEqual(size);
    return reads / size;
  };
  expect(await readsForEachNode(40)).toBeLessThanOrEqual(await readsForEachNode(4));
});
