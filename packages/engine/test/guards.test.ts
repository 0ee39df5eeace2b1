import { describe, expect, test } from 'vitest';
import { preflight } from '../src/index.js';
import { PATHS } from '../src/kube/paths.js';
import type { Step } from '../src/plan/step.js';
import { Run } from '../src/run/context.js';
import { passGuards } from '../src/run/guards.js';
import { withSession } from '../src/session.js';
import { answering } from './support.js';
import { clusterOf, hosts, stepsOf, V33, V34, World } from './world.js';

describe('the Helm guard', () => {
  const chart = { name: 'web', chartname: 'own/web', namespace: 'apps' };
  const pending = (name: string, status = 'pending-upgrade') => ({
    metadata: {
      name: `sh.helm.release.v1.${name}.v2`,
      namespace: 'apps',
      labels: { name, status },
    },
  });

  /** Each look at the cluster finds the next list of pending releases. */
  async function guard(timeout: string, ...looks: object[][]) {
    const world = await World.running({
      hosts: hosts('c1'),
      version: V33,
      config: { extensions: { helm: { charts: [chart] } } },
      options: { wait: { timeout } },
    });
    const [change] = stepsOf(await world.edit({ version: V34 }).plan(), 'change');
    const step: Step = { ...change!, guards: change!.guards!.filter((name) => name === 'helm-idle') };
    const options = answering(() => ({
      [`api ${PATHS.charts}`]: JSON.stringify({
        items: [{ spec: { namespace: 'apps', releaseName: 'web' } }],
      }),
      [`api ${PATHS.pendingReleases}`]: JSON.stringify({
        items: looks.length > 1 ? looks.shift() : looks[0],
      }),
    }));
    const declaration = await world.declare();
    await withSession(declaration.cluster, options, (session) =>
      passGuards(new Run(session, declaration, {}), step),
    );
    return looks;
  }

  test('waits for a pending release to settle', async () => {
    expect(await guard('1m', [pending('web')], [], [])).toHaveLength(1);
  });

  test('names a release that stays pending, and the cure', async () => {
    await expect(guard('1ms', [pending('web')])).rejects.toMatchObject({
      code: 'helm-busy',
      message: expect.stringContaining('web is pending-upgrade (Secret apps/sh.helm.release.v1.web.v2)'),
      hint: expect.stringContaining('helm rollback'),
    });
  });

  test.each([
    ['v1.35.2+k0s.0', 'pending-install', 'a: 2', true],
    ['v1.35.2+k0s.0', 'pending-install', 'a: 1', false],
    ['v1.35.2+k0s.0', 'pending-upgrade', 'a: 2', false],
    [V34, 'pending-install', 'a: 2', false],
  ])('on %s, a %s with the values set to %j is passed over: %s', async (version, status, values, passes) => {
    const config = (text: string) => ({ extensions: { helm: { charts: [{ ...chart, values: text }] } } });
    const world = await World.running({
      hosts: hosts('c1'),
      version,
      config: config('a: 1'),
      options: { wait: { timeout: '1ms' } },
    });
    const declaration = await world.edit({ config: config(values) }).declare();
    const spec = { chartName: chart.chartname, namespace: 'apps', releaseName: 'web', values: 'a: 1' };
    const options = answering(() => ({
      [`api ${PATHS.charts}`]: JSON.stringify({ items: [{ spec }] }),
      [`api ${PATHS.pendingReleases}`]: JSON.stringify({ items: [pending('web', status)] }),
    }));
    const passing = withSession(declaration.cluster, options, (session) =>
      passGuards(new Run(session, declaration, {}), { guards: ['helm-idle'] } as unknown as Step),
    );
    expect(
      await passing.then(
        () => 'passed',
        ({ code }) => code,
      ),
    ).toBe(passes ? 'passed' : 'helm-busy');
  });

  test("passes over releases that are not k0s's", async () => {
    await expect(guard('1ms', [pending('theirs')])).resolves.toBeDefined();
  });
});

test.each([
  ['1', [expect.stringMatching(/^c1: SELinux is enforcing.*container-selinux/)]],
  ['0', []],
])('preflight with SELinux enforce=%s', async (selinux, notices) => {
  const cluster = await clusterOf({ hosts: hosts('c1'), k0s: { sha256: 'a'.repeat(64) } });
  const machine = { init: 'systemd', machine: 'x86_64', time: '0', hostname: 'c1', selinux, end: '' };
  const options = answering(({ DATA_DIR, CONFIG, TOKEN }) => ({
    ...machine,
    paths: ['/usr/local/bin/k0s', DATA_DIR, CONFIG, TOKEN].join('\n'),
  }));
  expect(await preflight(cluster, options)).toMatchObject({ ok: true, notices });
});
