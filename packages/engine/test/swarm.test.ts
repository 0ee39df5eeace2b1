import { once } from 'node:events';
import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Target } from '../src/declare/declaration.js';
import { Swarms } from '../src/run/swarm.js';
import type { Session } from '../src/session.js';
import { SEEDED } from './support.js';

const MEGABYTES = 250;
const everyHost = [...Array(20).keys()];

interface Network {
  hosts?: number;
  /** Megabytes a second, shared by all uploads. */
  uplink?: number;
  /** Each of these is a list of hosts. */
  slow?: number[];
  hangs?: number[];
  hangsAtTheEnd?: number[];
  /** These hold 20 MB from an interrupted run. */
  partlyDone?: number[];
  broken?: number[];
  cannotListen?: number[];
  cutOff?: number[];
  deadAsPeer?: number[];
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

async function spread({ hosts = everyHost.length, uplink = 12, ...faults }: Network = {}) {
  const has = (fault: keyof typeof faults, index: number) => faults[fault]?.includes(index) ?? false;
  const [direct, holders, listening] = [[] as number[], new Set<number>(), new Set<object>()];
  let [sent, sharing] = [0, 0];
  const shell = (index: number) => ({
    hold: async (_: string, { PORTS }: { PORTS: number }) => {
      const firstLine = has('cannotListen', index) ? 'listening' : `listening ${PORTS}`;
      const listener = { firstLine, release: () => listening.delete(listener) };
      listening.add(listener);
      return listener;
    },
  });
  const swarms = new Swarms({ shell } as unknown as Session);
  const deliver = (index: number) =>
    swarms
      .for('digest')
      .deliver({ host: index, privateAddresses: [`${index}`] } as unknown as Target, '/file', {
        async direct(signal, onSent) {
          if (has('hangs', index)) await once(signal, 'abort').then(() => signal.throwIfAborted());
          const share = Number(!has('slow', index));
          sharing += share;
          try {
            for (let left = MEGABYTES - (has('partlyDone', index) ? 20 : 0); left > 0; left--, sent++) {
              await sleep(share ? (1000 * sharing) / uplink : 10_000);
              signal.throwIfAborted();
              if (has('broken', index)) throw new Error('the disk is full');
              onSent(1 << 20, (left - 1) << 20);
            }
          } finally {
            sharing -= share;
          }
          if (has('hangsAtTheEnd', index)) await once(signal, 'abort').then(() => signal.throwIfAborted());
          direct.push(index);
          holders.add(index);
        },
        async fromPeer({ address }) {
          await sleep(1000);
          const peer = Number(address);
          const faulty = has('cutOff', index) || has('broken', index) || has('deadAsPeer', peer);
          return holders.has(peer) && !faulty && holders.add(index).has(index);
        },
      });
  const all = Promise.allSettled(Array.from({ length: hosts }, (_, index) => deliver(index)));
  await vi.runAllTimersAsync();
  await all;
  await swarms.close();
  return { direct, holders: holders.size, listening: listening.size, copies: sent / MEGABYTES };
}

test('the uplink carries the file once, and nothing listens afterwards', async () => {
  expect(await spread()).toEqual({ direct: [0], holders: 20, listening: 0, copies: 1 });
});

test('hosts that cannot reach their peers get it from us, and no other does', async () => {
  const cutOff = [5, 6, 30, 31, 32, 33, 34, 500];
  const { direct, holders } = await spread({ hosts: 1000, cutOff });
  expect(direct.toSorted((a, b) => a - b)).toEqual([0, ...cutOff]);
  expect(holders).toBe(1000);
});

test('those who miss a dead peer turn to another', async () => {
  expect(await spread({ deadAsPeer: [1] })).toMatchObject({ direct: [0], holders: 20 });
});

test('another takes over when the first host fails', async () => {
  expect(await spread({ broken: [0] })).toMatchObject({ direct: [1], holders: 19 });
});

test.each(['slow', 'hangsAtTheEnd'])('a first host gives way, and gets it from a peer: %s', async (fault) => {
  expect(await spread({ [fault]: [0] })).toMatchObject({ direct: [1], holders: 20 });
});

test('those who miss a first host that is dead as a peer share one more upload', async () => {
  expect(await spread({ deadAsPeer: [0] })).toMatchObject({ copies: 2, holders: 20 });
});

test('a first host and its rivals that all hang give way', async () => {
  expect(await spread({ hangs: [0, 1, 2] })).toMatchObject({ direct: [3], holders: 20 });
});

test.each([2, 0.5, 0.1])('a thin uplink of %f MB/s still carries it about once', async (uplink) => {
  const { direct, copies } = await spread({ uplink, partlyDone: [0, 1] });
  expect(direct).toEqual([0]);
  expect(copies).toBeLessThan(1.1);
});

test.each([{ cannotListen: everyHost }, { cutOff: everyHost }])(
  'every host gets it without peers (%#)',
  async (network) => {
    const { direct, listening } = await spread(network);
    expect([direct.length, listening]).toEqual([20, 0]);
  },
);

test('whatever is wrong with some hosts, each that can hold the file ends with it', async () => {
  const some = fc.subarray(everyHost.slice(0, 8));
  const faults = fc.record({ slow: some, broken: some, cannotListen: some, cutOff: some, deadAsPeer: some });
  await fc.assert(
    fc.property(faults, async (network) => {
      expect(await spread({ hosts: 8, ...network })).toMatchObject({
        holders: 8 - network.broken.length,
        listening: 0,
      });
    }),
    { ...SEEDED, numRuns: 30 },
  );
});
