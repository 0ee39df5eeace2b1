import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { Target } from '../src/declare/declaration.js';
import { Swarms } from '../src/run/swarm.js';
import type { Session } from '../src/session.js';

const HOSTS = 20;

async function spread({ canListen = true, cutOff = [] as number[], broken = -1 } = {}) {
  const [direct, holders, listening] = [[] as number[], new Set<string>(), new Set<object>()];
  const hold = (_: string, { PORTS }: { PORTS: number }) => {
    const listener = {
      firstLine: canListen ? `listening ${PORTS}` : 'listening',
      release: () => listening.delete(listener),
    };
    listening.add(listener);
    return Promise.resolve(listener);
  };
  const session = { shell: () => ({ hold }), signal: new AbortController().signal };
  const swarms = new Swarms(session as unknown as Session);
  const deliver = (index: number) => {
    const address = `10.0.0.${index}`;
    return swarms.for('digest').deliver({ privateAddresses: [address] } as unknown as Target, '/file', {
      async direct() {
        await tick();
        if (index === broken) throw new Error('the disk is full');
        direct.push(index);
        holders.add(address);
      },
      async fromPeer(peer) {
        await tick();
        return holders.has(peer.address) && !cutOff.includes(index) && holders.add(address).has(address);
      },
    });
  };
  await Promise.allSettled(Array.from({ length: HOSTS }, (_, index) => deliver(index)));
  await swarms.close();
  return { direct, holders: holders.size, listening: listening.size };
}

test('the uplink carries the file once, and nothing listens afterwards', async () => {
  expect(await spread()).toEqual({ direct: [0], holders: HOSTS, listening: 0 });
});

test('a host that cannot reach its peers gets it from us', async () => {
  expect(await spread({ cutOff: [5] })).toMatchObject({ direct: [0, 5], holders: HOSTS });
});

test('another takes over when the first host fails', async () => {
  expect(await spread({ broken: 0 })).toMatchObject({ direct: [1], holders: HOSTS - 1 });
});

test.each([{ canListen: false }, { cutOff: [...Array(HOSTS).keys()] }])(
  'every host gets it without peers (%#)',
  async (network) => {
    const { direct, listening } = await spread(network);
    expect([direct.length, listening]).toEqual([HOSTS, 0]);
  },
);
