import type { Harm, Plan, Problem, Step } from '@k0sway/engine';
import { type Block, type Line, listOf, plural, type Span, toned } from '../text.js';
import { differenceLines } from './differences.js';

const HARM: Record<Harm, Span> = {
  none: '',
  restart: toned('yellow', ' [restarts]'),
  drain: toned('yellow', ' [drains]'),
  destroys: toned('red', ' [destroys]'),
};

export function isShown({ action }: Step): boolean {
  return action.kind !== 'checkpoint';
}

export function noticeLine(notice: string): Line {
  return [toned('cyan', 'Note: '), notice];
}

export function planView(plan: Plan): Block[] {
  const { hosts, remarks } = planSections(plan);
  return [
    toned('bold', `Cluster: ${plan.cluster}`),
    ...hosts,
    ...remarks,
    toned(hosts.length > 0 ? 'bold' : 'green', summaryOf(plan)),
  ];
}

export function planSections(plan: Plan): { hosts: Line[]; remarks: Line[] } {
  const hosts = stepsByHost(plan);
  const continues = plan.continues && hosts.length > 0;
  return {
    hosts,
    remarks: [
      ...plan.notices.map(noticeLine),
      ...(continues ? [noticeLine('More is planned once these steps have run.')] : []),
      ...(plan.objections ?? []).map(objectionLine),
    ],
  };
}

function objectionLine({ host, message, cure }: Problem): Line {
  return [toned('red', 'Refused: '), `${host ? `${host}: ` : ''}${message} ${cure}`.trimEnd()];
}

/** Hosts that get the very same steps share one entry. */
function stepsByHost(plan: Plan): Line[] {
  const byHost = new Map<string, Line[]>(plan.hosts.map(({ name }) => [name, []]));
  for (const { host = 'cluster', title, harm, loses = [], differences } of plan.steps.filter(isShown)) {
    const lines = byHost.get(host) ?? [];
    lines.push([`  ${title}`, HARM[harm]]);
    for (const lost of loses) lines.push(toned('red', `    deletes ${lost}`));
    for (const difference of differences) lines.push(...differenceLines(difference, 4));
    byHost.set(host, lines);
  }
  const headings = new Map(
    plan.hosts.map(({ name, role, state, privateAddresses }) => [
      name,
      `${name} (${[role, state, ...privateAddresses].join(', ')})`,
    ]),
  );
  const alike = new Map<string, { hosts: string[]; lines: Line[] }>();
  for (const [host, lines] of [...byHost].filter(([, lines]) => lines.length > 0)) {
    const key = JSON.stringify(lines);
    const entry = alike.get(key) ?? { hosts: [], lines };
    entry.hosts.push(headings.get(host) ?? host);
    alike.set(key, entry);
  }
  return [...alike.values()].flatMap(({ hosts, lines }) => [
    toned('bold', listOf(hosts, '\n')),
    ...lines,
    '',
  ]);
}

export function summaryOf(plan: Plan): string {
  const steps = plan.steps.filter(isShown);
  if (steps.length === 0) return 'No changes.';
  const hosts = new Set(steps.flatMap(({ host }) => host ?? [])).size;
  const destructive = steps.filter(({ harm }) => harm === 'destroys').length;
  const where = hosts > 0 ? ` on ${plural(hosts, 'host')}` : '';
  return `Plan: ${plural(steps.length, 'step')}${where}${destructive > 0 ? `, ${destructive} destructive` : ''}.`;
}
