import { runsPods, valueAt, type ValueMap } from '@k0sway/config';
import type { Declaration } from '../declare/declaration.js';
import { externalServer } from '../declare/endpoints.js';
import { disables, textAt } from '../declare/k0s-config.js';
import { futureControllers } from '../declare/roster.js';

const CURE = "Set spec.network.nodeLocalLoadBalancing or spec.api.externalAddress in k0s's configuration";

/** A virtual address does not count: k0s gives it to neither workers nor konnectivity's agents. */
function isBalanced(config: ValueMap | undefined): boolean {
  const nodeLocal = valueAt(config, 'spec', 'network', 'nodeLocalLoadBalancing', 'enabled') === true;
  return nodeLocal || externalServer(config) !== undefined;
}

/** For a plan in which workers join. */
export function followingNotices(declaration: Declaration): string[] {
  const [first, second] = futureControllers(declaration);
  if (!first || !second || isBalanced(declaration.config)) return [];
  return [`With no load balancer, new workers follow ${first.host.name} alone. ${CURE} to spread them.`];
}

/** An API server reaches nodes only through agents that dialled it, and unbalanced agents all dial the leader. */
export function konnectivityNotices(declaration: Declaration): string[] {
  const { config, targets } = declaration;
  const controllers = futureControllers(declaration);
  const tunnelled = controllers.some(({ install }) => !disables(install.flags, 'konnectivity-server'));
  const hasNodes = targets.some(({ host }) => runsPods(host.role) && !host.reset);
  const reachesAll = isBalanced(config) || textAt(config, 'spec', 'konnectivity', 'externalAddress');
  if (controllers.length < 2 || !tunnelled || !hasNodes || reachesAll) return [];
  return [
    `With no load balancer, konnectivity's agents reach only one of the ${controllers.length} controllers. Logs, exec, metrics and webhooks fail through the others. ${CURE}.`,
  ];
}
