// One slip in a working file loses no data unless somebody says yes. Loss is judged here by what the steps would do to
// the hosts, and not by the harm that the planner gives them.
import { Sensitive } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { stackForm } from '../src/declare/applied.js';
import { chartsOf } from '../src/declare/charts.js';
import { withStack } from '../src/run/steps/stacks.js';
import { sha256 } from '../src/digest.js';
import { needsConsent, type Plan } from '../src/plan/step.js';
import { bareFacts } from './facts.js';
import { SEEDED } from './support.js';
import { clusterOf, type File, stepsOf, V34, World } from './world.js';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Json = any;

const PRECIOUS = ['Namespace', 'Secret', 'StatefulSet', 'PersistentVolumeClaim'];
const object = (kind: string, name: string) => ({
  apiVersion: kind === 'StatefulSet' ? 'apps/v1' : 'v1',
  kind,
  metadata: { name, ...(kind !== 'Namespace' && { namespace: 'shop' }) },
});

function host(name: string, role: string, fields: object = {}) {
  return { [name]: { role, hostname: name, ssh: { address: `${name}.example` }, ...fields } };
}

function workingFile(hosts: File['hosts'], storage?: object): File {
  const charts = [{ name: 'db', chartname: 'repo/postgres', version: '1.0.0', namespace: 'shop' }];
  return {
    name: 'prod',
    version: V34,
    hosts,
    config: { storage, extensions: { helm: { charts } } },
    manifests: {
      shop: [object('Namespace', 'shop'), object('Secret', 'login'), object('ConfigMap', 'settings')],
      orders: [object('StatefulSet', 'orders'), object('PersistentVolumeClaim', 'orders')],
    },
  };
}

const KEY_FILE = {
  files: [
    { dst: '/var/lib/k0s/pki/encryption.yaml', data: 'the only copy' },
    { dst: '/etc/disk.key', data: 'the only copy', perm: '0600' },
  ],
};
const outside = {
  type: 'etcd',
  etcd: { externalCluster: { endpoints: ['http://10.0.9.1:2379'], etcdPrefix: 'prod' } },
};
const kine = (dataSource: string) => ({ type: 'kine', kine: { dataSource } });
const WORKERS = { ...host('w1', 'worker', { dataDir: '/data/k0s' }), ...host('w2', 'worker') };
const FILES = [
  workingFile({
    ...host('c1', 'controller', KEY_FILE),
    ...host('c2', 'controller'),
    ...host('c3', 'controller+worker'),
    ...WORKERS,
  }),
  workingFile(host('c1', 'single', { dataDir: '/data/k0s' })),
  workingFile(host('c1', 'single'), { type: 'etcd' }),
  workingFile({ ...host('c1', 'controller'), ...WORKERS }, kine('sqlite:///data/db/state.db')),
  workingFile({ ...host('c1', 'controller'), ...WORKERS }, kine('postgres://k0s@db.example/prod')),
  workingFile({ ...host('c1', 'controller'), ...host('c2', 'controller'), ...WORKERS }, outside),
];

/** The stacks stand as lists of objects, so that a slip can fall inside one. */
function written(file: File): File {
  const stacks = Object.entries(file.manifests ?? {}).map(([name, objects]) => [
    name,
    {
      data: [objects]
        .flat()
        .map((one) => JSON.stringify(one))
        .join('\n---\n'),
    },
  ]);
  return { ...file, manifests: Object.fromEntries(stacks) };
}

async function running(file: File) {
  const world = await World.running(written(file));
  const { stacks, k0s } = await clusterOf(world.file);
  for (const [name, { config, record }] of Object.entries(world.facts)) {
    if (!config) continue;
    world.set(name, {
      stacks: Object.fromEntries(stacks.map((one) => [one.name, stackForm(one)])),
      record: stacks.reduce((holding, one) => withStack(holding, one.name, one), record!),
    });
  }
  const objects = Object.entries(file.manifests as Record<string, Json[]>).flatMap(([stack, declared]) =>
    declared.map((one) => ({
      ...one,
      metadata: {
        ...one.metadata,
        labels: { 'k0s.k0sproject.io/stack': stack },
        annotations: { 'k0s.k0sproject.io/last-applied-configuration': JSON.stringify(one) },
      },
    })),
  );
  const charts = chartsOf(k0s.config).map(({ name, chartName, namespace, version }) => ({
    metadata: { name: `k0s-addon-chart-${name}` },
    spec: { chartName, namespace, version, releaseName: name },
    status: { releaseName: name, version, valuesHash: sha256(name) },
  }));
  world.live = { ...world.live, objects: new Sensitive(objects), charts };
  return world;
}

function placesIn(value: Json, path: string[] = []): string[][] {
  if (typeof value !== 'object') return [];
  return Object.keys(value).flatMap((key) => [[...path, key], ...placesIn(value[key], [...path, key])]);
}

const at = (value: Json, path: readonly string[]) => path.reduce((inner, key) => inner?.[key], value);

const SLIPS: Record<
  string,
  (parent: Json, key: string, file: File, path: string[], pick: number) => unknown
> = {
  empty: (parent, key) => (parent[key] = parent[key]?.constructor() ?? ''),
  drop: (parent, key) =>
    Array.isArray(parent) ? parent.splice(Number(key), 1) : Reflect.deleteProperty(parent, key),
  rename: (parent, key) =>
    Array.isArray(parent) || ((parent[`${key}x`] = parent[key]), Reflect.deleteProperty(parent, key)),
  mistype: (parent, key, _file, _path, pick) => {
    if (typeof parent[key] !== 'string') return;
    parent[key] = [...parent[key]].toSpliced(pick % parent[key].length, 1).join('');
  },
  swap: (parent, key, file, path, pick) => {
    const alike = placesIn(file).filter((other) => other.length === path.length && other.at(-1) === key);
    const other = at(file, alike[pick % alike.length]!.slice(0, -1));
    [parent[key], other[key]] = [other[key], parent[key]];
  },
};

/** The same machines under another file. An address that is new leads to a bare one. */
function reachedBy(file: File, { facts, live }: World, stopped: boolean) {
  const world = new World(written(file));
  world.live = live;
  for (const [key, entry] of Object.entries(file.hosts)) {
    const address = at(entry, ['ssh', 'address'])?.replace(/\.example$/, '') ?? key;
    world.facts[key] = facts[address] ?? bareFacts('spare9');
    if (stopped) world.befall(key, 'stopped');
  }
  return world;
}

function losses(plan: Plan, before: File, after: File): string[] {
  const wipes = ['reset', 'leave-etcd', 'set-aside', 'recover', 'remove-chart'];
  const parked = stepsOf(plan, 'park-objects').flatMap(({ action }) => action.objects);
  const pruned = stepsOf(plan, 'write-stack').flatMap(({ action: { stack } }) => {
    const stays = ({ kind, metadata }: Json) =>
      parked.some((one) => one.kind === kind && one.name === metadata.name) ||
      [at(after, ['manifests', stack])]
        .flat()
        .some(
          (one) =>
            one?.kind === kind &&
            one.metadata.name === metadata.name &&
            (kind === 'Namespace' || one.metadata.namespace === metadata.namespace),
        );
    return (at(before, ['manifests', stack]) ?? []).filter(
      (one: Json) => PRECIOUS.includes(one.kind) && !stays(one),
    );
  });
  // Where the data lies, less a login. k0s itself refuses a type that it does not know, before anything stops.
  const dataOf = ({ config, hosts }: File) => {
    const storage = at(config, ['storage']);
    const isKine = storage ? storage.type === 'kine' : at(hosts, ['c1', 'role']) === 'single';
    return JSON.stringify([
      isKine,
      storage?.kine?.dataSource?.replace(/\/\/.*@/, '//'),
      storage?.etcd?.externalCluster,
    ]);
  };
  const chartOf = ({ config }: File) =>
    at(config, ['extensions', 'helm', 'charts', '0', 'chartname'])?.split('/').at(-1);
  const reconfigures = stepsOf(plan, 'change').some(({ differences }) =>
    differences.some(({ subject }) => subject === 'config'),
  );
  return [
    ...plan.steps.filter(({ action }) => wipes.includes(action.kind)).map(({ title }) => title),
    ...stepsOf(plan, 'retire-files').flatMap(({ action }) => action.removed),
    ...pruned.map(({ kind }) => kind),
    ...(reconfigures && dataOf(before) !== dataOf(after) ? ['the datastore'] : []),
    ...(reconfigures && chartOf(before) !== chartOf(after) ? ['the release'] : []),
  ];
}

const WORLDS = await Promise.all(FILES.map(running));

it('starts from files that have nothing to change', async () => {
  for (const world of WORLDS) expect((await world.plan()).steps).toEqual([]);
});

it('loses no data to one slip, unless somebody says yes', async () => {
  const outcomes = { invalid: 0, refused: 0, asks: 0, runs: 0 };
  const slips = fc.nat(FILES.length - 1).chain((index) =>
    fc.record({
      index: fc.constant(index),
      path: fc.constantFrom(...placesIn(FILES[index])),
      slip: fc.constantFrom(...Object.keys(SLIPS)),
      pick: fc.nat(99),
      stopped: fc.constantFrom(false, false, true),
    }),
  );
  const property = fc.property(slips, async ({ index, path, slip, pick, stopped }) => {
    const file = structuredClone(FILES[index]!);
    SLIPS[slip]!(at(file, path.slice(0, -1)), path.at(-1)!, file, path, pick);
    file.hosts ??= {};

    const plan = await reachedBy(file, WORLDS[index]!, stopped)
      .plan()
      .catch((error) => {
        if (error.kind !== 'usage' && error.kind !== 'refused') throw error;
        outcomes[error.kind === 'usage' ? 'invalid' : 'refused']++;
      });
    if (!plan) return;
    const asks = plan.steps.some(needsConsent);
    outcomes[asks ? 'asks' : 'runs']++;
    if (!asks) expect(losses(plan, FILES[index]!, file)).toEqual([]);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 1500, plugins: [fc.unbiased()] });
  for (const count of Object.values(outcomes)) expect(count).toBeGreaterThan(50);
});
