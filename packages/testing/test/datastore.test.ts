import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Cluster, configMap } from './cluster.js';

const write = (cluster: Cluster, via: string, key: string) =>
  cluster.at(via).propose({ type: 'write', key, object: configMap(key) });

describe("the stand-in's datastore", () => {
  it('has no quorum between adding a second member and its start', async () => {
    const cluster = await Cluster.of();
    await cluster.at('a').propose({ type: 'add-member', name: 'b', url: 'b' });
    expect(await cluster.at('a').hasQuorum()).toBe(false);
  });

  it('keeps its leader when an older member returns', async () => {
    const cluster = await Cluster.of('b', 'c');
    await cluster.stop('a');
    await cluster.start('a');
    expect(cluster.leaders()).toEqual(['b']);
  });

  it('refuses changes of membership that etcd refuses', async () => {
    const cluster = await Cluster.of('b', 'c');
    await expect(cluster.join('c')).rejects.toThrow('already exists');
    await cluster.stop('c');
    await expect(cluster.join('d')).rejects.toThrow('unhealthy cluster');
    await expect(cluster.at('a').propose({ type: 'remove-member', url: 'b' })).rejects.toThrow('not enough');
    await expect(cluster.at('a').propose({ type: 'remove-member', url: 'z' })).rejects.toThrow('not found');
  });

  it('goes on after its leader leaves', async () => {
    const cluster = await Cluster.of('b');
    await cluster.at('b').propose({ type: 'remove-member', url: 'a' });
    await cluster.settle();
    expect(cluster.leaders()).toEqual(['b']);
    expect(await cluster.at('a').hasQuorum()).toBe(false);
  });

  it('shuts out a member that was removed while it was down', async () => {
    const cluster = await Cluster.of('b', 'c');
    await cluster.stop('c');
    await cluster.at('a').propose({ type: 'remove-member', url: 'c' });
    await cluster.start('c');
    expect(await cluster.at('c').hasQuorum()).toBe(false);
  });

  it('allows a downgrade only until every member has been upgraded', async () => {
    const cluster = await Cluster.of('b', 'c');
    for (const name of ['a', 'b']) await cluster.start(name, '3.6');
    await cluster.start('b', '3.5');
    for (const name of ['b', 'c']) await cluster.start(name, '3.6');
    await expect(cluster.start('c', '3.5')).rejects.toThrow('invalid downgrade');
  });

  it('has a leader exactly when a majority runs, and loses no write', async () => {
    const toggles = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 15 });
    const property = fc.property(toggles, async (names) => {
      const cluster = await Cluster.of('b', 'c');
      const written: string[] = [];
      for (const name of names) {
        await (cluster.running.has(name) ? cluster.stop(name) : cluster.start(name));
        expect(cluster.leaders()).toHaveLength(cluster.running.size >= 2 ? 1 : 0);
        if (cluster.running.size < 2) continue;
        written.push(`key-${written.length}`);
        await write(cluster, [...cluster.running.keys()].at(-1)!, written.at(-1)!);
        for (const { state } of cluster.running.values()) expect(Object.keys(state.objects)).toEqual(written);
      }
    });
    await fc.assert(property, { seed: 1 });
  });
});
