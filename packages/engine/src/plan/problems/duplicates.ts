import { isController, usesInternalEtcd } from '@k0sway/config';
import type { Target } from '../../declare/declaration.js';
import { isFresh } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';

interface UniqueValue {
  what: string;
  of: (target: Target) => string | undefined;
  cure: string;
}

const UNIQUE_VALUES: readonly UniqueValue[] = [
  {
    what: 'host name',
    of: ({ nodeName }) => nodeName,
    cure: 'Rename one, or give it a `hostname` in the file.',
  },
  {
    what: 'etcd name',
    of: etcdName,
    cure: "etcd goes by the system's host name: rename one.",
  },
  {
    what: 'machine id',
    of: ({ facts }) => facts.machine.machineId,
    cure: 'Remove /etc/machine-id from the clone, and run systemd-machine-id-setup.',
  },
  {
    what: 'private address',
    of: ({ privateAddresses }) => privateAddresses[0],
    cure: 'Give each its own `privateAddress`.',
  },
];

/** What no two hosts may share. It counts only where one of the two is new. */
export function duplicateProblems(targets: readonly Target[]): Problem[] {
  const present = targets.filter(({ intent }) => intent !== 'remove');
  return UNIQUE_VALUES.flatMap((unique) => duplicatesOf(unique, present));
}

function duplicatesOf({ what, of, cure }: UniqueValue, targets: readonly Target[]): Problem[] {
  const code = `duplicate-${what.replace(' ', '-')}`;
  const firstWith = new Map<string, Target>();
  const problems: Problem[] = [];
  for (const target of targets) {
    const value = of(target);
    if (value === undefined) continue;
    const first = firstWith.get(value);
    if (!first) {
      firstWith.set(value, target);
    } else if (isFresh(target) || isFresh(first)) {
      const message = `has the same ${what} as ${first.host.name}: ${value}.`;
      problems.push({ code, host: target.host.name, message, cure });
    }
  }
  return problems;
}

function etcdName({ host, config, facts }: Target): string | undefined {
  return isController(host.role) && usesInternalEtcd(config, host.role) ? facts.machine.hostname : undefined;
}
