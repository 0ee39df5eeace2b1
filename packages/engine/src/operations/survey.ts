import { type Host, isController } from '@k0sway/config';
import { compareCluster } from '../compare/compare.js';
import type { ClusterDifference } from '../compare/difference.js';
import type { Declaration, Scope } from '../declare/declaration.js';
import { declare } from '../declare/declare.js';
import { selectHosts, type Selection } from '../host/select.js';
import type { Observation } from '../observe/facts.js';
import { observe, requireReachable } from '../observe/observe.js';
import type { Session } from '../session.js';

export interface SurveyOptions extends Selection {
  /** Go on without workers that do not answer, and without dead hosts that are to be removed. */
  skipUnreachable?: boolean;
}

/** The first half of the loop: observe and compare. */
export interface Survey {
  observation: Observation;
  declaration: Declaration;
  differences: ClusterDifference[];
}

export interface Outlook extends SurveyOptions {
  scope: Scope;
  inOrder: boolean;
  /** A recovery goes on without any host that does not answer. */
  recoverFrom?: string;
  details?: boolean;
  /** Nodes and members to remove that the file does not list. With these and no `hosts`, no host is selected. */
  strays?: readonly string[];
}

export async function survey(session: Session, outlook: Outlook): Promise<Survey> {
  const { cluster, cache } = session;
  const selected = new Set(
    outlook.strays?.length && !outlook.hosts?.length ? [] : selectHosts(cluster, outlook),
  );
  // Local binaries are hashed while the hosts answer.
  for (const { binary } of selected)
    if (binary.from === 'path') cache.digestOf(binary.path).catch(() => undefined);

  const observation = await observe(session, cluster.hosts, {
    details: outlook.details ?? outlook.recoverFrom !== undefined,
  });
  const leaves = (host: Host): boolean => host.reset || (outlook.scope === 'remove' && selected.has(host));
  const dispensable = (host: Host, code: string): boolean => {
    if (outlook.recoverFrom)
      return host.name !== outlook.recoverFrom && (code === 'unreachable' || code === 'host-key-changed');
    if (!isController(host.role) && !selected.has(host)) return true;
    return (
      outlook.skipUnreachable === true && code === 'unreachable' && (!isController(host.role) || leaves(host))
    );
  };
  requireReachable(observation.unreachable.filter(({ host, error }) => !dispensable(host, error.code)));

  const declaration = await declare(session, observation, { ...outlook, selected });
  return { observation, declaration, differences: compareCluster(declaration) };
}
