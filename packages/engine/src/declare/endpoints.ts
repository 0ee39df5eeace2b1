import { type ValueMap, virtualAddresses } from '@k0sway/config';
import { loginAddress, withPort } from '../host/select.js';
import type { ObservedHost } from '../observe/facts.js';
import type { Target } from './declaration.js';
import { apiPort, joinPort, textAt } from './k0s-config.js';

type Addressed = Pick<Target, 'host' | 'config' | 'privateAddresses'>;

/** A balancer's address and the API's port on it. k0s lets the address carry a port of its own. */
export function externalServer(config: ValueMap | undefined): string | undefined {
  const address = textAt(config, 'spec', 'api', 'externalAddress');
  if (!address) return undefined;
  const hasPort = /^(\[.*\]|[^:]+):\d+$/.test(address);
  return `https://${hasPort ? address : withPort(address, apiPort(config))}`;
}

/** Where the other hosts reach a controller. */
export function insideAddress({ config, privateAddresses, host }: Addressed): string {
  return textAt(config, 'spec', 'api', 'address') ?? privateAddresses[0] ?? loginAddress(host);
}

export function peerAddress(target: Target): string {
  return textAt(target.config, 'spec', 'storage', 'etcd', 'peerAddress') ?? insideAddress(target);
}

/** A controller's own API server, past any balancer. */
export function directServer(controller: Addressed): string {
  return `https://${withPort(insideAddress(controller), apiPort(controller.config))}`;
}

export function serverForWorkers(controller: Addressed): string {
  return externalServer(controller.config) ?? directServer(controller);
}

export function serverForControllers(controller: Addressed): string {
  return `https://${withPort(insideAddress(controller), joinPort(controller.config))}`;
}

/** The balancer, else the virtual address, else the address that we log in to. */
export function serverForPeople({ host, facts }: ObservedHost, resolvedLogin = loginAddress(host)): string {
  const [virtual] = virtualAddresses(facts.config);
  return (
    externalServer(facts.config) ?? `https://${withPort(virtual ?? resolvedLogin, apiPort(facts.config))}`
  );
}

/** Every address under which the cluster may know the host. */
export function knownAddresses(target: Target): string[] {
  const own = target.facts.machine.addresses.map(({ address }) => address);
  return [...own, ...target.privateAddresses, insideAddress(target), peerAddress(target)];
}
