import { Sensitive } from '@k0sway/secrets';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareCluster } from '../src/compare/compare.js';
import type { Declaration } from '../src/declare/declaration.js';
import { planCluster } from '../src/plan/plan.js';
import type { Plan, Step } from '../src/plan/step.js';
import { OTHER_CA } from './authorities.js';
import type { FATES } from './facts.js';
import { ancestry, type Asking, idsOf, stepsOf, V33, V34, World } from './world.js';

const SECRETS = ['first-planted-secret', 'second-planted-secret'];

function mostly<T>(usual: T, weight: number, ...others: T[]) {
  return fc.oneof({ weight, arbitrary: fc.constant(usual) }, fc.constantFrom(...others));
}

const EDITS = {
  none: {},
  flags: { installFlags: ['--debug'] },
  secret: { environment: { PASSWORD: new Sensitive(SECRETS[1]!) } },
  file: { files: [{ data: new Sensitive(SECRETS[1]!), dst: '/etc/k0s/extra' }] },
  moved: { dataDir: '/srv/k0s' },
  removed: { reset: true },
  worker: { role: 'worker' },
  controller: { role: 'controller' },
};

const host = fc.record({
  fate: fc.oneof(
    { weight: 12, arbitrary: mostly('running', 4, 'stopped', 'unready', 'unrecorded', 'wiped', 'new') },
    mostly('partial', 1, 'resetting', 'foreign'),
  ) as fc.Arbitrary<keyof typeof FATES | 'new'>,
  edit: mostly('none', 2, ...Object.keys(EDITS)) as fc.Arbitrary<keyof typeof EDITS>,
});

const situation = fc.record({
  controllers: fc.array(fc.record({ host, pods: fc.boolean() }), { minLength: 1, maxLength: 5 }),
  workers: fc.array(host, { maxLength: 6 }),
  /** The controllers, or all hosts, were emptied. */
  disaster: mostly('none', 5, 'controllers', 'all'),
  from: fc.constantFrom(V33, V34),
  to: mostly(V34, 4, V33, 'v1.34.3+k0s.1', 'v1.35.1+k0s.0'),
  reconfigured: fc.boolean(),
  maxUnavailable: fc.integer({ min: 1, max: 3 }),
  scope: mostly('all', 4, 'install', 'upgrade', 'manifests', 'remove') as fc.Arbitrary<Asking['scope']>,
  only: mostly<string | undefined>(undefined, 4, 'c1'),
});

type Situation = typeof situation extends fc.Arbitrary<infer T> ? T : never;

const configWith = (password: string) => ({
  extensions: { helm: { repositories: [{ name: 'own', url: 'https://charts.example', password }] } },
});

async function worldOf({
  controllers,
  workers,
  disaster,
  from,
  to,
  reconfigured,
  maxUnavailable,
}: Situation) {
  const environment = { PASSWORD: new Sensitive(SECRETS[0]!) };
  const all = [
    ...controllers.map(({ host: own, pods }, index) => ({
      ...own,
      name: `c${index + 1}`,
      fields: { environment, role: pods ? 'controller+worker' : 'controller' },
    })),
    ...workers.map((own, index) => ({
      ...own,
      name: `w${index + 1}`,
      fields: { environment, pool: 'main' },
    })),
  ];
  const old = all.filter(({ fate, name }) => fate !== 'new' || name === 'c1');
  const world = await World.running({
    hosts: Object.fromEntries(old.map(({ name, fields }) => [name, fields])),
    version: from,
    config: configWith(SECRETS[0]!),
    pools: { main: { maxUnavailable, allowReplace: true } },
  });
  for (const { name, fate } of old) {
    const struck = disaster === 'all' || (disaster === 'controllers' && name.startsWith('c'));
    const spared = !struck || ['partial', 'resetting'].includes(fate);
    world.befall(name, !spared || fate === 'new' ? 'wiped' : fate);
  }
  const edited = all.map(({ name, fields, edit }) => [name, { ...fields, ...EDITS[edit] }]);
  return world.edit({
    hosts: Object.fromEntries(edited),
    version: to,
    config: configWith(SECRETS[Number(reconfigured)]!),
  });
}

function checkRules(declaration: Declaration, plan: Plan, maxUnavailable: number) {
  const { targets, live } = declaration;
  const { steps } = plan;
  const before = ancestry(plan);
  const targetOf = ({ host: name }: Step) => targets.find((target) => target.host.name === name);
  const ofController = (step: Step) => targetOf(step)?.facts.datastore !== undefined;
  const teardown = targets.every(({ intent }) => intent === 'remove' || intent === 'rebuild');
  const starts = stepsOf(plan, 'start');

  const ids = steps.map(({ id }) => id);
  expect(new Set(ids).size, 'ids are unique').toBe(ids.length);
  steps.forEach(({ after }, index) =>
    expect(ids.slice(0, index)).toEqual(expect.arrayContaining([...after])),
  );
  for (const secret of SECRETS) expect(JSON.stringify(plan)).not.toContain(secret);

  const replacements = stepsOf(plan, 'stage').filter((step) => targetOf(step)?.intent === 'keep');
  for (const change of stepsOf(plan, 'change')) {
    const own = change.action.swap.binary ? [`${change.host}/stage`] : [];
    expect([...before(change.id)], 'nothing stops before every replacement is verified').toEqual(
      expect.arrayContaining([...own, ...idsOf(replacements)]),
    );
    if (change.action.undo === 'datastore')
      expect(targets.filter(({ facts }) => facts.datastore)).toHaveLength(1);
  }
  for (const reset of stepsOf(plan, 'reset')) {
    if (reset.action.rebuilding) expect(before(reset.id)).toContain(`${reset.host}/stage`);
    const started = starts.filter((start) => start.host === reset.host);
    expect(idsOf(started), 'no host is started only to be reset').toEqual([]);
  }

  const joins = starts.filter(
    (step) => step.action.mode === 'join' && targetOf(step)?.host.role !== 'worker',
  );
  const leaves = stepsOf(plan, 'leave-etcd');
  const stops = live ? stepsOf(plan, 'change').filter(ofController) : [];
  const delicate = steps.filter((step) => [...joins, ...leaves, ...stops].some((other) => other === step));
  delicate.forEach((step, index) => {
    expect(step.guards, `${step.id} is guarded`).toContain('quorum');
    if (index > 0) expect(before(step.id), 'controllers go singly').toContain(delicate[index - 1]!.id);
  });
  for (const reset of live && !teardown ? stepsOf(plan, 'reset').filter(ofController) : []) {
    expect(before(reset.id), 'a member leaves before it is reset').toContain(`${reset.host}/leave-etcd`);
  }
  for (const { action } of leaves) {
    const owner = targets.find(
      ({ facts }) => facts.datastore && facts.record?.derived.peerAddress === action.address,
    );
    expect(owner?.intent ?? 'remove', 'a member that stays is not evicted').toMatch(/remove|rebuild/);
  }

  const founders = starts.filter(({ action }) => action.mode === 'found');
  expect(founders.length).toBeLessThanOrEqual(1);
  for (const founder of founders) {
    const holders = targets.filter(({ facts }) => facts.datastore ?? facts.caCertificate);
    expect(holders.filter(({ intent }) => intent !== 'remove' && intent !== 'rebuild')).toEqual([]);
    expect(targetOf(founder)?.intent, 'the founder is not about to be reset').toBe('install');
    for (const join of starts.filter(({ action }) => action.mode === 'join')) {
      expect(before(join.id), 'joins follow the founding').toContain(founder.id);
    }
  }

  for (const change of stepsOf(plan, 'change').filter((step) => !ofController(step))) {
    expect(plan.capacity[change.group!], 'workers stay within their window').toBeLessThanOrEqual(
      maxUnavailable,
    );
    expect([...before(change.id)], 'workers never lead').toEqual(expect.arrayContaining(idsOf(stops)));
  }
  const rebuilt = stepsOf(plan, 'reset').filter(
    (step) => step.action.rebuilding && !ofController(step) && targetOf(step)?.state === 'running',
  );
  if (!teardown)
    expect(rebuilt.filter((step) => targetOf(step)?.host.role === 'worker').length).toBeLessThanOrEqual(
      maxUnavailable,
    );

  const ours = targets.filter(({ facts }) => facts.datastore && facts.caCertificate !== OTHER_CA);
  const theirs = targets.filter(({ facts }) => facts.caCertificate === OTHER_CA);
  if (ours.length > theirs.length) {
    const touched = steps.filter((step) => theirs.includes(targetOf(step)!));
    expect(idsOf(touched), 'a host of another cluster is left alone').toEqual([]);
  }
}

test('no plan breaks a rule, whatever state the cluster is in', async () => {
  const seen = new Set<string>();
  const property = fc.property(situation, async (given) => {
    const world = await worldOf(given);
    const asking = {
      scope: given.scope,
      hosts: given.only ? [given.only] : undefined,
      confirmRoleChange: Object.keys(world.file.hosts),
    };
    let declaration, plan;
    try {
      declaration = await world.declare(asking);
      plan = planCluster(declaration, compareCluster(declaration), asking);
    } catch (error) {
      expect(error).toMatchObject({ kind: expect.stringMatching(/refused|usage/) });
      return;
    }
    checkRules(declaration, plan, given.maxUnavailable);
    for (const { action } of plan.steps) seen.add('mode' in action ? action.mode : action.kind);
  });
  await fc.assert(property, { seed: 3, numRuns: Number(process.env.PLANNER_RUNS ?? 400) });
  expect([...seen]).toEqual(
    expect.arrayContaining(['found', 'join', 'resume', 'change', 'leave-etcd', 'reset', 'drain', 'backup']),
  );
});

test('a cluster that is as the file says gets no steps', async () => {
  const property = fc.property(situation, async (given) => {
    const quiet = <T extends { edit: string }>(own: T): T => ({
      ...own,
      fate: 'running',
      edit: ['flags', 'secret', 'file'].includes(own.edit) ? own.edit : 'none',
    });
    const world = await worldOf({
      ...given,
      disaster: 'none',
      controllers: given.controllers.map(({ host: own, pods }) => ({ host: quiet(own), pods })),
      workers: given.workers.map(quiet),
    });
    await world.settle();
    const scope = given.scope === 'remove' ? 'all' : given.scope;
    expect((await world.plan({ scope })).steps).toEqual([]);
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});
