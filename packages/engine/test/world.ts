import { defineCluster, runsPods } from '@k0sway/config';
import { Redactor, Sensitive } from '@k0sway/secrets';
import { addOnRecord } from '../src/compare/add-on-record.js';
import { compareCluster } from '../src/compare/compare.js';
import type { Scope } from '../src/declare/declaration.js';
import { declare } from '../src/declare/declare.js';
import { peerAddress, serverForWorkers } from '../src/declare/endpoints.js';
import { sha256 } from '../src/digest.js';
import { selectHosts } from '../src/host/select.js';
import type { ClusterFacts, HostFacts, UnreachableHost } from '../src/observe/facts.js';
import type { PlanOptions } from '../src/plan/options.js';
import { planCluster } from '../src/plan/plan.js';
import type { Action, Plan, Step } from '../src/plan/step.js';
import type { Session } from '../src/session.js';
import { bareFacts, FATES, nodeObject, runningFacts } from './facts.js';

export const V33 = 'v1.33.8+k0s.1';
export const V34 = 'v1.34.3+k0s.0';

/** A cluster file's `spec`, flattened. A host is a worker if its name starts with w, else a controller. */
export interface File {
  hosts: Record<string, object>;
  name?: string;
  version?: string;
  /** The `spec` of k0s's configuration. */
  config?: object;
  k0s?: object;
  [field: string]: unknown;
}

export interface Asking extends PlanOptions {
  scope?: Scope;
  hosts?: string[];
  now?: string;
}

export function hosts(names: string, fields: object = {}) {
  return Object.fromEntries(names.split(' ').map((name) => [name, fields]));
}

export async function clusterOf({ hosts: listed, name, version = V34, config, k0s, ...rest }: File) {
  const spec = {
    hosts: Object.entries(listed).map(([name, fields]) => ({
      role: name.startsWith('w') ? 'worker' : 'controller',
      ssh: { address: name },
      ...fields,
    })),
    k0s: { version, ...(config && { config: { spec: config } }), ...k0s },
    ...rest,
  };
  const document = { apiVersion: 'k0sway/v1', kind: 'Cluster', metadata: { name }, spec };
  return (await defineCluster(document, { env: {} })).cluster;
}

function checksums(url: string) {
  const version = decodeURIComponent(url.split('/').at(-2)!);
  return Promise.resolve(`${sha256(version)}  k0s-${version}-amd64\n`);
}

/** A file, and what its hosts would answer. Nothing is contacted. */
export class World {
  readonly facts: Record<string, HostFacts> = {};
  readonly dead = new Set<string>();
  live: ClusterFacts = {
    nodes: [],
    systemPods: [],
    leftoverTokens: [],
    charts: [],
    objects: new Sensitive([]),
  };

  constructor(public file: File) {}

  static running(file: File) {
    return new World(file).settle();
  }

  /** Makes every host what the file says, as an apply would. */
  async settle() {
    const declaration = await this.declare();
    const { targets } = declaration;
    const controllers = targets.filter(({ config }) => config);
    const server = controllers[0] ? serverForWorkers(controllers[0]) : 'https://api.example:6443';
    for (const target of targets) {
      const record = { ...target.record, ...(target.config && addOnRecord(declaration)) };
      this.facts[target.host.name] = runningFacts({ ...target, record }, server);
    }
    const members = controllers
      .filter(({ host }) => this.facts[host.name]!.datastore === 'etcd')
      .map((target) => ({ name: target.facts.machine.hostname, address: peerAddress(target) }));
    const nodes = targets
      .filter(({ host }) => runsPods(host.role))
      .map(({ nodeName, binary }) => nodeObject(nodeName, binary.version));
    this.live = { ...this.live, nodes, members: members.length > 0 ? members : undefined };
    return this;
  }

  /** Edits the file. Hosts' fields are merged. */
  edit({ hosts: edited = {}, ...rest }: Partial<File>) {
    const merged = Object.entries(edited).map(([name, own]) => [name, { ...this.file.hosts[name], ...own }]);
    this.file = { ...this.file, ...rest, hosts: { ...this.file.hosts, ...Object.fromEntries(merged) } };
    return this;
  }

  factsOf(name: string) {
    return (this.facts[name] ??= bareFacts(name));
  }

  set(name: string, facts: Partial<HostFacts>, machine: Partial<HostFacts['machine']> = {}) {
    const before = this.factsOf(name);
    this.facts[name] = { ...before, ...facts, machine: { ...before.machine, ...machine } };
    return this;
  }

  befall(name: string, fate: keyof typeof FATES) {
    this.facts[name] = FATES[fate](this.factsOf(name));
    return this;
  }

  async session() {
    return {
      cluster: await clusterOf(this.file),
      signal: new AbortController().signal,
      redactor: new Redactor(),
      store: { read: () => Promise.resolve(undefined) },
      otherStores: () => Promise.resolve(new Map()),
      cache: { text: checksums, holds: () => false },
    } as unknown as Session;
  }

  async declare({ scope = 'all', hosts: named, now }: Asking = {}) {
    const session = await this.session();
    const { cluster } = session;
    const keys = Object.keys(this.file.hosts);
    const all = cluster.hosts.map((host, index) => ({ host, facts: this.factsOf(keys[index]!) }));
    const answering = all.filter(({ host }) => !this.dead.has(host.name));
    const observation = {
      hosts: answering,
      unreachable: all
        .filter(({ host }) => this.dead.has(host.name))
        .map(({ host }) => ({ host, error: new Error('no answer') }) as UnreachableHost),
      live: answering.some(({ facts }) => facts.apiReady) ? this.live : undefined,
    };
    const selected = new Set(selectHosts(cluster, { hosts: named }));
    const declaration = await declare(session, observation, { scope, selected, inOrder: true });
    return now ? { ...declaration, now: new Date(now) } : declaration;
  }

  async target(name: string) {
    return (await this.declare()).targets.find(({ host }) => host.name === name)!;
  }

  async plan(asking: Asking = {}) {
    const declaration = await this.declare(asking);
    return planCluster(declaration, compareCluster(declaration), asking);
  }

  /** The code with which the plan is refused, if it is. */
  refusal(asking?: Asking) {
    return this.plan(asking).then(
      () => undefined,
      (error) => (error.kind === 'refused' ? error.code : Promise.reject(error)),
    );
  }
}

export function stepsOf<Kind extends Action['kind']>({ steps }: Pick<Plan, 'steps'>, kind: Kind) {
  return steps.filter(({ action }) => action.kind === kind) as Step<Extract<Action, { kind: Kind }>>[];
}

export function idsOf(steps: readonly Step[]) {
  return steps.filter(({ action }) => action.kind !== 'checkpoint').map(({ id }) => id);
}

/** For each step, the ids of all that it waits for, however indirectly. */
export function ancestry({ steps }: Plan) {
  const all = new Map<string, Set<string>>();
  for (const { id, after } of steps) {
    all.set(id, new Set(after.flatMap((other) => [other, ...(all.get(other) ?? [])])));
  }
  return (id: string) => all.get(id)!;
}
