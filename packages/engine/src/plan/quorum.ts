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
