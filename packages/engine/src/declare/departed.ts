import { loginAddress } from '../host/select.js';
import type { UnreachableHost } from '../observe/facts.js';
import type { Departed } from './declaration.js';
import { isRemoved, type Reach } from './intent.js';
import type { StoredHost } from './remembered.js';

type Options = Reach & { strays?: readonly string[] };

/** A host that cannot be asked is known by what the store remembers of it, else by what the file says. */
export function departedHosts(
  unreachable: readonly UnreachableHost[],
  remembered: readonly StoredHost[],
  { scope, selected, strays = [] }: Options,
): Departed[] {
  const stored = new Map(remembered.map((host) => [host.name, host]));
  const dead = unreachable
    .filter(({ host }) => selected.has(host) && isRemoved(host, scope))
    .map(({ host }) => ({
      name: host.name,
      host,
      nodeName: stored.get(host.name)?.nodeName ?? host.hostname ?? host.name,
      addresses: stored.get(host.name)?.addresses ?? [...host.privateAddresses, loginAddress(host)],
    }));
  const unlisted = strays.map((name) => ({
    name,
    nodeName: stored.get(name)?.nodeName ?? name,
    addresses: stored.get(name)?.addresses ?? [name],
  }));
  return [...dead, ...unlisted];
}
