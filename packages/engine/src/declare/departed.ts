import { loginAddress } from '../host/select.js';
import type { UnreachableHost } from '../observe/facts.js';
import type { Declaration, Departed } from './declaration.js';
import type { Reach } from './intent.js';

type Options = Reach & Pick<Declaration, 'remembered'> & { strays?: readonly string[] };

/** A host that cannot be asked is known by what the store remembers of it, else by what the file says. */
export function departedHosts(unreachable: readonly UnreachableHost[], options: Options): Departed[] {
  const { scope, selected, remembered, strays = [] } = options;
  const recall = (name: string): (typeof remembered)[number] | undefined =>
    remembered.find((stored) => stored.name === name);
  const dead = unreachable
    .filter(({ host }) => selected.has(host) && (scope === 'remove' || (scope === 'all' && host.reset)))
    .map(({ host }) => ({
      name: host.name,
      host,
      nodeName: recall(host.name)?.nodeName ?? host.hostname ?? host.name,
      addresses: recall(host.name)?.addresses ?? [...host.privateAddresses, loginAddress(host)],
    }));
  const unlisted = strays.map((name) => ({
    name,
    nodeName: recall(name)?.nodeName ?? name,
    addresses: recall(name)?.addresses ?? [name],
  }));
  return [...dead, ...unlisted];
}
