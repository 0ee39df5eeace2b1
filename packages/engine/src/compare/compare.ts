import type { Declaration } from '../declare/declaration.js';
import { behindOnAddOns } from './add-on-record.js';
import { type ClusterDifference, hostMoved } from './difference.js';
import { compareCharts, compareDynamicConfig } from './helm.js';
import { compareHost } from './host.js';
import { compareMembership } from './membership.js';
import { compareMarks } from './node.js';
import { compareStacks } from './stacks.js';

/** Every way in which the hosts and the cluster are not what the file says. Pure. */
export function compareCluster(declaration: Declaration): ClusterDifference[] {
  const { targets, live, founder } = declaration;
  const tokens = (live?.leftoverTokens ?? []).map((id) =>
    hostMoved(undefined, 'token', 'revoked', 'valid', id),
  );
  const addOns =
    live || founder
      ? [compareDynamicConfig, compareStacks, compareCharts].flatMap((compare) => compare(declaration))
      : [];
  const differences = [
    ...targets.flatMap((target) => compareHost(target, declaration.now)),
    ...compareMarks(declaration),
    ...compareMembership(declaration),
    ...addOns,
    ...tokens,
  ];
  if (differences.length > 0 || !live) return differences;
  return behindOnAddOns(declaration).map(({ host }) =>
    hostMoved(host.name, 'record', 'current', 'out of date'),
  );
}
