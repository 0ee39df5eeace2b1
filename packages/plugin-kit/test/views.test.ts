import { describe, expect, it } from 'vitest';
import { driftView, outcomeView, planView, preflightView, readinessView, statusView } from '../src/index.js';
import { fleet, planOf, step } from './plans.js';
import { printed } from './support.js';

const difference = {
  host: 'w1',
  subject: 'flags',
  key: 'debug',
  expected: ['true'],
  actual: 'a\nb',
  moved: 'host',
} as const;

describe('planView', () => {
  it('lists steps by host, with differences, harm and notices', () => {
    const steps = [
      step('w1', 'Wait', { action: { kind: 'checkpoint' } }),
      step('w1', 'Change flags', { harm: 'restart', differences: [difference] }),
      step('w2', 'Reset', { harm: 'destroys' }),
    ];
    expect(printed(planView(planOf(steps, ['Mind the gap.'])))).toMatchInlineSnapshot(`
      "Cluster: test
      w1 (worker, running)
        Change flags [restarts]
          flags debug
            - a
            - b
            + ["true"]

      w2 (worker, running)
        Reset [destroys]

      Note: Mind the gap.
      Plan: 2 steps on 2 hosts, 1 destructive.
      "
    `);
  });

  it('stays short for a fleet', () => {
    const lines = printed(planView(planOf(fleet))).split('\n');
    expect(lines.slice(21)).toEqual([
      'and 980 more',
      '  Install k0s',
      '',
      'Plan: 1000 steps on 1000 hosts.',
      '',
    ]);
  });

  it('says when there is nothing to do', () => {
    expect(printed(planView(planOf([])))).toBe('Cluster: test\nNo changes.\n');
  });
});

it('shows drift with the side that moved', () => {
  const differences = [{ ...difference, expected: null, unrepairable: 'It is fixed at creation.' }];
  expect(
    printed(driftView({ inSync: false, recordInSync: false, differences, obstacles: [], skipped: ['w2'] })),
  ).toMatchInlineSnapshot(`
    "w1
      flags debug (the host changed)
        - a
        - b
        apply leaves this: It is fixed at creation.

    w2 did not answer, and was not compared.
    1 difference (- live, + declared).
    "
  `);
});

it('shows how each host was left', () => {
  const hosts = (['upgraded', 'rolled-back', 'untouched', 'untouched'] as const).map((outcome, index) => ({
    name: `w${index}`,
    outcome,
  }));
  expect(printed(outcomeView({ changed: true, hosts, steps: [], stacks: [] }))).toBe(
    'upgraded: w0\nrolled-back: w1\nuntouched: w2, w3\n',
  );
});

it('says what is not ready, and why', () => {
  const notReady = [{ kind: 'pod' as const, name: 'coredns', reason: 'ImagePullBackOff' }];
  expect(printed(readinessView({ ready: false, checkedAt: '', nodes: [], systemPods: 1, notReady }))).toBe(
    'Not ready:\n  pod coredns: ImagePullBackOff\n',
  );
});

it('gives each problem its cure', () => {
  const problems = [{ code: 'disk', host: 'w1', message: 'The disk is full.', cure: 'Free 2 GB.' }];
  expect(printed(preflightView({ ok: false, reachable: true, problems, notices: [] }))).toBe(
    'w1: The disk is full.\n  Free 2 GB.\n1 problem.\n',
  );
});

it('shows an unreachable host beside the others', () => {
  const view = statusView({
    cluster: 'test',
    observedAt: '',
    reachable: false,
    kubeconfigRecorded: false,
    releases: [{ name: 'web', version: '1.0.0', revision: 2 }],
    hosts: [
      {
        name: 'c1',
        role: 'single',
        state: 'running',
        version: 'v1.34.3+k0s.0',
        service: 'running',
        node: { name: 'c1', ready: true, cordoned: true },
      },
      {
        name: 'w1',
        role: 'worker',
        state: 'unreachable',
        error: { code: 'unreachable', message: 'Connection refused.' },
      },
    ],
  });
  expect(printed(view)).toMatchInlineSnapshot(`
    "HOST  ROLE    STATE        VERSION        SERVICE  NODE            CONFIG  STACKS
    c1    single  running      v1.34.3+k0s.0  running  Ready,cordoned  -       -
    w1    worker  unreachable  -              -        -               -       -

    RELEASE  NAMESPACE  VERSION  REVISION  STATE
    web      -          1.0.0    2         reconciled

    Cluster: test
    Kubeconfig: not recorded
    w1: Connection refused.
    "
  `);
});
