import type { Declaration } from '../declare/declaration.js';
import { behindOnAddOns } from './add-on-record.js';
import { compareServers } from './api-server.js';
import { compareCharts } from './charts.js';
import { type ClusterDifference, hostMoved } from './difference.js';
import { compareDynamicConfig } from './dynamic-config.js';
import { compareHost } from './host.js';
import { compareMarks } from './marks.js';
import { compareMembership } from './membership.js';
import { compareStacks } from './stacks.js';
import { compareWorkerProfiles } from './worker-profile.js';

/** Every way in which the hosts and the cluster are not what the file says. Pure. */
export function compareCluster(declaration: Declaration): ClusterDifference[] {
  const { targets, live, now } = declaration;
  const differences = [
    ...targets.flatMap((target) => compareHost(target, now)),
    ...compareMarks(declaration),
    ...compareMembership(declaration),
    ...compareServers(declaration),
    ...compareWorkerProfiles(declaration),
    ...compareAddOns(declaration),
    ...(live?.leftoverTokens ?? []).map((id) => hostMoved(undefined, 'token', 'revoked', 'valid', id)),
  ];
  if (differences.length > 0 || !live) return differences;
  return behindOnAddOns(declaration).map(({ host }) =>
    hostMoved(host.name, 'record', 'current', 'out of date'),
  );
}

/** Of a cluster that does not answer, nothing can be said. */
function compareAddOns(declaration: Declaration): ClusterDifference[] {
  if (!declaration.live && !declaration.founder) return [];
  return [...compareDynamicConfig(declaration), ...compareStacks(declaration), ...compareCharts(declaration)];
}
