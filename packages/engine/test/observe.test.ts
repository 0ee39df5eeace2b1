import { expect, it, vi } from 'vitest';
import { Answers } from '../src/kube/answers.js';
import { parseMembers } from '../src/observe/cluster.js';
import type { HostFacts } from '../src/observe/facts.js';
import { observe } from '../src/observe/observe.js';
import { probe } from '../src/observe/probe.js';
import { hosts, World } from './world.js';

vi.mock('../src/observe/probe.js');

it.each([
  ['etcd', [{ name: 'c1', peerURLs: ['https://10.0.0.1:2380'] }, { peerURLs: ['https://[fd00::2]:2380'] }]],
  ['k0s', { '': 'https://[fd00::2]:2380', c1: 'https://10.0.0.1:2380' }],
])('reads the members as %s lists them, with one that has not started', (_, members) => {
  const answers = new Answers('c1', new Map([['api members', JSON.stringify({ members })]]));
  expect(parseMembers(answers)).toEqual([
    { name: '', address: 'fd00::2' },
    { name: 'c1', address: '10.0.0.1' },
  ]);
});

it.each([
  [2, false],
  [30, true],
])('beside %i workers, takes a second look at an API that was not ready: %s', async (count, again) => {
  const workers = Array.from({ length: count }, (_, index) => `w${index}`);
  const world = await World.running({ hosts: hosts(['c1', ...workers].join(' ')) });
  const looks: string[] = [];
  vi.mocked(probe).mockImplementation(async (_session, host) => {
    const stalled = !looks.includes(host.name);
    looks.push(host.name);
    const facts: HostFacts = { ...world.facts[host.name]!, apiReady: host.name === 'c1' && !stalled };
    return { host, facts, live: world.live };
  });

  const observation = await observe(await world.session());

  expect(observation.hosts[0]!.facts.apiReady).toBe(again);
  expect(looks).toHaveLength(1 + count + Number(again));
});
