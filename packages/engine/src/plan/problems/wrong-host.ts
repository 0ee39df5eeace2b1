import { isController } from '@k0sway/config';
import { quote } from 'shlex';
import type { Target } from '../../declare/declaration.js';
import type { Problem } from '../../errors.js';
import { givenName } from '../../host/select.js';
import { holdsControllerRole, installedNodeName, installedRole } from '../../observe/state.js';
import type { Draft } from '../draft.js';
import { type HostProblems, onHost } from './on-host.js';
/** Machines that say they are another host than the entry that reaches them. */
export function wrongHostProblems({ declaration, options }: Draft): Problem[] {
  const { cluster, targets, memory, scope } = declaration;
  const listed = new Set(cluster.hosts.map(givenName));
  const stored = new Map(memory.hosts.map(({ id, name }) => [id, name]));
  const everyHostGoes = targets.every(({ intent }) => intent === 'remove');
  return targets.flatMap((target) => {
    const { host, facts } = target;
    const other = otherName(target, listed, stored.get(facts.record?.id ?? ''));
    if (other === undefined) return everyHostGoes ? [] : onHost(target, hiddenController(target));
    if (options.renamedFrom?.includes(other)) return [];
    // A node's name is fixed at its install, so its own rules refuse a new one or rebuild the host.
    const renamesNode = scope === 'all' && !listed.has(other) && other === nodeNameInUse(target);
    if (renamesNode && (target.intent === 'keep' || target.intent === 'rebuild')) return [];
    return {
      code: 'wrong-host',
      host: host.name,
      message: `the machine at its address is ${other}.`,
      cure: `Check the addresses. If you have renamed it, run \`k0sway apply --renamed-from ${quote(other)}\`.`,
    };
  });
}

/** `listed` are the names that the file gives, and `stored` is the one that this machine's store has for it. */
function otherName(
  target: Target,
  listed: ReadonlySet<string | undefined>,
  stored: string | undefined,
): string | undefined {
  const { host, facts, state } = target;
  if (state === 'bare') return undefined;
  const given = givenName(host);
  const recorded = facts.record?.host ?? nodeNameInUse(target);
  if (recorded !== undefined)
    return recorded !== given && (given || listed.has(recorded)) ? recorded : undefined;
  // With no name on record, only one that the file gives to another host is evidence.
  const name = stored ?? facts.machine.hostname.toLowerCase();
  return name !== given && listed.has(name) ? name : undefined;
}

/** A `hostname` in the file names the node, on every host but a pure controller and a `single` one. */
function nodeNameInUse({ facts }: Target): string | undefined {
  const role = installedRole(facts);
  return role === 'worker' || role === 'controller+worker' ? installedNodeName(facts) : undefined;
}

/** Where hosts have no names, their roles are all that shows that two were mixed up. */
function* hiddenController({ host, facts, intent }: Target): HostProblems {
  if (intent !== 'remove' || isController(host.role) || !holdsControllerRole(facts)) return;
  yield {
    code: 'wrong-host',
    message: 'is to be removed as a worker, but the machine at its address is a controller.',
    cure: 'Check the addresses. To remove that controller, list it as one.',
  };
}
