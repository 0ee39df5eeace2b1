import { setImmediate as settled } from 'node:timers/promises';
import type { Host } from '@k0sway/config';
import { expect, it, onTestFinished } from 'vitest';
import type { ObservedHost } from '../src/observe/facts.js';
import { ClusterLock } from '../src/run/lock.js';
import type { Session } from '../src/session.js';

/** A lock on three controllers, each of which remembers its last holder. */
async function locked() {
  const hosts = ['c1', 'c2', 'c3'].map((name) => ({ name, role: 'controller' }) as Host);
  const lastHolder = new Map<string, string>();
  const held = new Map<string, () => Promise<void>>();
  const shell = ({ name }: Host) => ({
    async hold(_: string, { HOLDER }: { HOLDER: string }) {
      const firstLine = `held ${lastHolder.get(name) ?? ''}`;
      lastHolder.set(name, HOLDER);
      const ended = new Promise<void>((end) => held.set(name, async () => (held.delete(name), end())));
      return { firstLine, ended, beat() {}, release: held.get(name) };
    },
  });
  const observed = hosts.map(
    (host) => ({ host, facts: { machine: { hostname: host.name } } }) as ObservedHost,
  );
  const lock = await ClusterLock.take({ cluster: { hosts }, shell } as unknown as Session, observed);
  onTestFinished(() => lock.release());
  const loseToAnother = async (name: string) => {
    await held.get(name)!();
    lastHolder.set(name, 'another run, released');
    await settled();
  };
  return { lock, held, loseToAnother };
}

it('keeps its majority when another run has tried a controller that it had lost', async () => {
  const { lock, held, loseToAnother } = await locked();
  await loseToAnother('c1');
  await lock.confirm();
  await settled();
  expect(held.size).toBe(3);
});

it('stays lost once another run may have had a majority', async () => {
  const { lock, loseToAnother } = await locked();
  await loseToAnother('c1');
  await loseToAnother('c2');
  await expect(lock.confirm()).rejects.toMatchObject({ code: 'lock-lost' });
  await settled();
  await expect(lock.confirm()).rejects.toMatchObject({ code: 'lock-lost' });
});
