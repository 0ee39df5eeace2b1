import { isController } from '@k0sway/config';
import type { EtcdMember } from '../observe/facts.js';
import type { Departed, Target } from './declaration.js';
import { knownAddresses, peerAddress } from './endpoints.js';

type Members = readonly EtcdMember[] | undefined;

/** The etcd member that is, or once was, this host. Names can be shared, so one never wins another host's member. */
export function memberOf(
  target: Target,
  members: Members,
  targets: readonly Target[],
): EtcdMember | undefined {
  const { host, facts } = target;
  const hasData = facts.datastore === 'etcd';
  const address = peerAddress(target);
  const own = hasData && members?.find((member) => member.address === address);
  if (own) return own;

  const goesByName = hasData || isController(host.role);
  return members
    ?.filter((member) => member.address === address || (goesByName && member.name === facts.machine.hostname))
    .find((member) => !targets.some((other) => other !== target && standsBehind(other, member)));
}

/** The etcd member of a host that cannot be asked. */
export function departedMember(
  { nodeName, addresses }: Departed,
  members: Members,
  targets: readonly Target[],
): EtcdMember | undefined {
  return members
    ?.filter((member) => addresses.includes(member.address) || member.name.toLowerCase() === nodeName)
    .find((member) => !targets.some((target) => standsBehind(target, member)));
}

function standsBehind(target: Target, { address }: EtcdMember): boolean {
  return target.facts.datastore === 'etcd' && knownAddresses(target).includes(address);
}
