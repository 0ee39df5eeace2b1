import { Store } from '../src/stand-in/api/store.js';
import { Member } from '../src/stand-in/datastore/member.js';
import { newState, type State } from '../src/stand-in/datastore/state.js';
import { createNamespaces } from '../src/stand-in/reconcile/system.js';

/** Datastore members that talk through function calls. A member's URL is its name. */
export class Cluster {
  readonly running = new Map<string, Member>();
  readonly disks = new Map<string, State>([['a', newState('a', 'a', '3.5')]]);

  static async of(...others: string[]) {
    const cluster = new Cluster();
    await cluster.start('a');
    for (const name of others) await cluster.join(name);
    return cluster;
  }

  at(name: string) {
    return this.running.get(name)!;
  }

  leaders() {
    return [...this.running].filter(([, member]) => member.isLeader).map(([name]) => name);
  }

  async start(url: string, etcdMinor = '3.5') {
    const member = new Member({
      url,
      etcdMinor,
      state: this.disks.get(url)!,
      save: (state) => this.disks.set(url, state),
      send: async (peer, message) => this.at(peer).receive(message),
    });
    this.running.set(url, member);
    await this.settle();
  }

  async stop(name: string) {
    this.running.delete(name);
    await this.settle();
  }

  async join(name: string) {
    await this.at('a').propose({ type: 'add-member', name, url: name });
    this.disks.set(name, this.at('a').state);
    await this.start(name);
  }

  async settle() {
    for (let round = 0; round < 3; round++) for (const member of this.running.values()) await member.tick();
  }
}

export async function newStore() {
  const store = new Store((await Cluster.of()).at('a'));
  await createNamespaces(store);
  return store;
}

export function configMap(name: string, data?: Record<string, string>) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default' }, data };
}
