import type { Firewall } from '@k0sway/config';
import { linesOf, type Sections } from '../host/sections.js';
import type { NodeFacts } from './facts.js';

export function parseNode(sections: Sections): NodeFacts {
  const pairs = (name: string): [string, string][] =>
    linesOf(sections.get(name)).map((line) => {
      const [first = '', ...rest] = line.trim().split(/\s+/);
      return [first, rest.join(' ')];
    });
  return {
    modules: linesOf(sections.get('modules')),
    sysctls: Object.fromEntries(pairs('sysctls')),
    firewall: (sections.get('firewall') || undefined) as Firewall | undefined,
    firewallRules: linesOf(sections.get('firewall-rules')),
    addedRules: pairs('firewall-added').map(([backend, rule]) => ({ backend, rule })),
    activeUnits: linesOf(sections.get('units')),
    ca: sections.get('node-ca'),
  };
}
