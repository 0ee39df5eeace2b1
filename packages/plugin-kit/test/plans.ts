import type { Plan, Step } from '@k0sway/engine';

export function step(host: string, title: string, more: Partial<Step> = {}): Step {
  return {
    id: `${host} ${title}`,
    host,
    title,
    action: { kind: 'record' },
    harm: 'none',
    after: [],
    differences: [],
    ...more,
  };
}

export function planOf(steps: Step[], notices: string[] = []): Plan {
  const names = new Set(steps.map(({ host }) => host!));
  const hosts = [...names].map((name) => ({ name, role: 'worker', state: 'running', privateAddresses: [] }));
  return {
    format: 1,
    cluster: 'test',
    scope: 'all',
    hosts,
    steps,
    capacity: {},
    notices,
    continues: false,
    fingerprint: 'f',
  };
}

export const fleet = Array.from({ length: 1000 }, (_, index) => step(`worker-${index}`, 'Install k0s'));
