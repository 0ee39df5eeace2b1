import type { HostOutcome, Preflight, Readiness, RunReport } from '@k0sway/engine';
import { type Block, listOf, plural, type Tone, toned } from '../text.js';
import { noticeLine } from './plan.js';

const TONES: Record<HostOutcome, Tone> = {
  installed: 'green',
  upgraded: 'green',
  changed: 'green',
  removed: 'green',
  'rolled-back': 'yellow',
  skipped: 'yellow',
  failed: 'red',
  untouched: 'dim',
};

export function outcomeView({ changed, hosts, stacks }: RunReport): Block[] {
  const groups = Object.entries(TONES).flatMap(([outcome, tone]) => {
    const names = hosts.filter((host) => host.outcome === outcome).map(({ name }) => name);
    if (names.length === 0 || (outcome === 'untouched' && !changed)) return [];
    return [[toned(tone, `${outcome}: `), listOf(names)]];
  });
  return [
    ...groups,
    ...stacks
      .filter((stack) => stack.changed)
      .map(({ name, files }) => [
        toned('green', 'applied: '),
        `stack ${name}, ${plural(files.length, 'file')}`,
      ]),
    ...(changed ? [] : ['Nothing changed.']),
  ];
}

export function readinessView({ ready, nodes, systemPods, notReady }: Readiness): Block[] {
  if (ready)
    return [
      [toned('green', 'Ready: '), `${plural(nodes.length, 'node')}, ${plural(systemPods, 'system pod')}.`],
    ];
  return [
    toned('red', 'Not ready:'),
    ...notReady.map(({ kind, name, reason }) => `  ${kind} ${name}: ${reason}`),
  ];
}

export function preflightView({ problems, notices }: Preflight): Block[] {
  return [
    ...problems.flatMap(({ host = 'cluster', message, cure }) => [
      [toned('red', `${host}: `), message],
      ...(cure ? [`  ${cure}`] : []),
    ]),
    ...notices.map(noticeLine),
    problems.length === 0
      ? toned('green', 'No problems.')
      : toned('bold', `${plural(problems.length, 'problem')}.`),
  ];
}
