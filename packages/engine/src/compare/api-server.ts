import { isIP } from 'node:net';
import { isController } from '@k0sway/config';
import { virtualAddresses } from '../declare/addresses.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { knownAddresses, serverForWorkers } from '../declare/endpoints.js';
import { managesK0s } from '../declare/intent.js';
import { futureControllers, isStaying } from '../declare/roster.js';
import { addressIn } from '../observe/cluster.js';
import { holdsControllerRole } from '../observe/state.js';
import { type ClusterDifference, fileMoved } from './difference.js';

/** A worker that follows one controller is lost with it, so it must follow one that stays. */
export function serverComparer(declaration: Declaration): (target: Target) => ClusterDifference[] {
  const { config, scope, skipped } = declaration;
  const staying = futureControllers(declaration);
  const [successor] = staying;
  if (!successor || (scope !== 'all' && scope !== 'remove')) return () => [];
  // Any address may be that of a controller that we could not ask.
  if (scope === 'all' && skipped.some(({ host }) => isController(host.role) && !host.reset)) return () => [];

  const server = serverForWorkers(successor);
  const lasting = new Set([
    ...staying.flatMap(knownAddresses),
    ...virtualAddresses(config),
    addressIn(server),
  ]);
  return (target) => {
    const { host, facts } = target;
    const ownChoice = host.node?.controlPlaneUrl !== undefined || !managesK0s(host);
    if (!facts.kubeletServer || ownChoice || holdsControllerRole(facts) || !isStaying(target)) return [];
    const address = addressIn(facts.kubeletServer);
    const balanced = !isIP(address) || address.startsWith('127.');
    if (balanced || lasting.has(address)) return [];
    return [fileMoved(host.name, 'api-server', server, facts.kubeletServer)];
  };
}
