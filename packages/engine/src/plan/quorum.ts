import { refusal } from '../errors.js';
import type { EtcdMember } from '../observe/facts.js';

/** How many members count towards the quorum. */
export function voters(members: readonly EtcdMember[] = []): number {
  return members.filter(({ learner }) => !learner).length;
}

/** Refuses unless one of the healthy members may be restarted. */
export function requireQuorum(members: number, healthy: number): void {
  if (members <= 0 || mayStop(members, healthy - 1)) return;
  const message = `Only ${healthy} of etcd's ${members} members are healthy, so restarting one would break the quorum.`;
  throw refusal('quorum', message, 'Bring the others back, or remove them, first.');
}

function majority(members: number): number {
  return Math.floor(members / 2) + 1;
}

/**
 * Whether a healthy member may be stopped. A cluster of one or two cannot keep its quorum through a restart,
 * so there it is enough that nobody else is down.
 */
export function mayStop(members: number, healthyOthers: number): boolean {
  return healthyOthers >= Math.min(majority(members), members - 1);
}

export function mayLeave(members: number, healthyOthers: number): boolean {
  return healthyOthers >= majority(members - 1);
}
