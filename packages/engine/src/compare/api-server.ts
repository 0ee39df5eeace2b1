import { isIP } from 'node:net';
import { isController, virtualAddresses } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { directServer, externalServer, knownAddresses, serverForWorkers } from '../declare/endpoints.js';
import { managesK0s } from '../declare/intent.js';
import { apiPort } from '../declare/k0s-config.js';
import { changesApiPort, futureControllers, isStaying } from '../declare/roster.js';
import { withPort } from '../host/select.js';
import { isReady } from '../kube/objects.js';
import { addressIn, nodesByName } from '../observe/cluster.js';
import { holdsControllerRole } from '../observe/state.js';
import { type ClusterDifference, fileMoved } from './difference.js';

const PLAIN_URL = /^https:\/\/[\w.:[\]-]+\/?$/;

/** The server in a host's kubelet.conf. */
interface Followed {
  address: string;
  port: number;
  /** The balancer or the API's port has changed since it was set. Until then, an odd one is somebody's choice. */
  outdated: boolean;
  /** It is what `externalAddress` gave when it was set. */
  wasBalancer: boolean;
  ready: boolean;
}

/** A kubelet keeps the server that it joined through, so it is moved when that goes or changes. */
export function compareServers(declaration: Declaration): ClusterDifference[] {
  const { scope, skipped, targets, live, workers } = declaration;
  const staying = futureControllers(declaration);
  if (staying.length === 0 || (scope !== 'all' && scope !== 'remove')) return [];
  // Any address may be that of a controller that we could not ask.
  if (scope === 'all' && skipped.some(({ host }) => isController(host.role) && !host.reset)) return [];

  const nodes = nodesByName(live);
  const serverOfWorker = workerServers(declaration, staying);
  return targets.flatMap((target) => {
    const { host, facts, nodeName } = target;
    if (!facts.kubeletServer || !managesK0s(host) || !isStaying(target)) return [];
    const endpoint = facts.record?.workerSettings?.endpoint ?? workers.assumed.endpoint;
    const followed = {
      address: addressIn(facts.kubeletServer),
      port: portIn(facts.kubeletServer),
      outdated: endpoint !== workers.wanted.endpoint,
      wasBalancer: endpoint === facts.kubeletServer,
      ready: !nodes.has(nodeName) || isReady(nodes.get(nodeName)),
    };
    const server = holdsControllerRole(facts)
      ? serverOfController(target, followed)
      : live && serverOfWorker(target, followed);
    const moves = server && new URL(server).origin !== new URL(facts.kubeletServer).origin;
    return moves ? fileMoved(host.name, 'api-server', server, facts.kubeletServer) : [];
  });
}

function portIn(url: string): number {
  return Number(new URL(url).port || 443);
}

function isLoopback(address: string): boolean {
  return address === 'localhost' || address === '::1' || address.startsWith('127.');
}

/** A controller that runs pods needs its own API server to start. */
function serverOfController(target: Target, { address, outdated }: Followed): string | undefined {
  if (!outdated || !target.aspects.has('config')) return undefined;
  const isOwn = isLoopback(address) || knownAddresses(target).includes(address);
  return isOwn ? `https://${withPort(address, apiPort(target.config))}` : directServer(target);
}

function workerServers(
  declaration: Declaration,
  staying: readonly Target[],
): (worker: Target, followed: Followed) => string | undefined {
  const successor = successorAmong(staying, declaration);
  const server = successor && serverForWorkers(successor);
  const virtual = virtualAddresses(declaration.config);
  const lasting = new Set([...staying.flatMap(knownAddresses), ...virtual]);

  return ({ host }, { address, port, outdated, wasBalancer, ready }) => {
    const chosen = host.node?.controlPlaneUrl;
    if (chosen !== undefined) return (outdated || !ready) && PLAIN_URL.test(chosen) ? chosen : undefined;
    if (!server || isLoopback(address)) return undefined;
    if (outdated && externalServer(successor.config)) return server;
    if (lasting.has(address) || address === addressIn(server)) {
      const wanted = apiPort(successor.config);
      if (!successor.config || port === wanted || (ready && !outdated)) return undefined;
      return virtual.includes(address) ? `https://${withPort(address, wanted)}` : server;
    }
    // A name is taken for a balancer that somebody keeps, unless it is the one that the file has dropped.
    return isIP(address) || wasBalancer ? server : undefined;
  };
}

/** A new port comes first to the controller that the fewest follow, so that the others serve until all have moved. */
function successorAmong(staying: readonly Target[], { targets }: Declaration): Target | undefined {
  if (!staying.some(changesApiPort)) return staying[0];
  const ahead = staying.find((controller) => controller.facts.apiReady && !changesApiPort(controller));
  if (ahead) return ahead;
  const followed = targets.flatMap(({ facts }) =>
    facts.kubeletServer ? addressIn(facts.kubeletServer) : [],
  );
  const followers = (controller: Target): number => {
    const own = knownAddresses(controller);
    return followed.filter((address) => own.includes(address)).length;
  };
  return staying.filter(changesApiPort).sort((a, b) => followers(a) - followers(b))[0];
}
