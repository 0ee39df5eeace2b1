import { expect, test } from 'vitest';
import { clusterId } from '../src/observe/cluster-id.js';
import { needsConsent } from '../src/plan/step.js';
import { Run } from '../src/run/context.js';
import { change } from '../src/run/steps/change.js';
import { withSession } from '../src/session.js';
import { OUR_CA } from './authorities.js';
import { answering } from './support.js';
import { type File, hosts, idsOf, stepsOf, V33, V34, World } from './world.js';

const restoring = (more: object = {}) => ({ restoring: { cluster: clusterId(OUR_CA), charts: [], ...more } });
const empty = (file: Partial<File>) => new World({ hosts: hosts('c1'), ...file });

test.each([
  [false, ['remove-chart/dropped']],
  [true, []],
])('a chart that only the backup has goes with consent alone (dynamic: %s)', async (dynamicConfig, steps) => {
  const charts = [{ name: 'kept', chartname: 'repo/kept', version: '1.0.0', namespace: 'default' }];
  const world = empty({ config: { extensions: { helm: { charts } } }, k0s: { dynamicConfig } });
  const plan = await world.plan(restoring({ charts: ['kept', 'dropped'] }));
  expect(idsOf(plan.steps.filter(needsConsent))).toEqual(steps);
  expect(stepsOf(plan, 'await-charts')).toEqual([]);
  expect(plan.continues).toBe(true);
});

test.each([
  [{ podCIDR: '10.50.0.0/16' }, {}, 'fixed-field'],
  [{}, { serviceCIDR: '10.60.0.0/16' }, 'fixed-field'],
  [{ provider: 'calico' }, { provider: 'kuberouter' }, 'fixed-field'],
  [{ podCIDR: '10.244.0.0/16' }, {}, undefined],
  [{ provider: 'calico' }, { provider: 'calico', kubeProxy: { mode: 'ipvs' } }, undefined],
])('a backup of the network %j under the file’s %j is refused as %s', async (backedUp, network, code) => {
  const asking = restoring({ config: { spec: { network: backedUp } } });
  expect(await empty({ config: { network } }).refusal(asking)).toBe(code);
});

test('a worker that outlived its controller is upgraded only once it can be drained', async () => {
  const world = await World.running({ hosts: hosts('c1 w1 w2'), version: V33 });
  const plan = await world.befall('c1', 'wiped').edit({ version: V34 }).plan(restoring());
  expect(plan.steps.filter(({ host }) => host?.startsWith('w'))).toEqual([]);
  expect(plan.continues).toBe(true);
});

test('a worker that follows a lost address moves on its old k0s, and is then drained and upgraded', async () => {
  const world = await World.running({ hosts: hosts('c1 w1 w2'), version: V33 });
  world.set('w1', { kubeletServer: 'https://192.0.2.9:6443' }).edit({ version: V34 });
  const step = stepsOf(await world.plan(), 'change').find(({ host }) => host === 'w1')!;
  const done: string[] = [];
  const options = answering(({ PROGRAM, SERVER, VERSION, ARGUMENTS }) => {
    if (PROGRAM) done.push(`restart ${VERSION}${SERVER ? ', moved' : ''}`);
    if (ARGUMENTS?.startsWith('drain')) done.push('drain');
    return {};
  });
  const declaration = await world.declare();

  await withSession(declaration.cluster, options, (session) =>
    change(new Run(session, declaration, {}), step),
  );

  expect(done).toEqual([`restart ${V33}, moved`, 'drain', `restart ${V34}, moved`]);
});
