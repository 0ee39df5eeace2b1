import type { Cluster } from '@k0sway/config';
import { selectHosts, type Selection } from '../host/select.js';
import { type History, historyIn } from '../loop/history.js';
import { type EngineOptions, withSession } from '../session.js';

/** Read-only. Who changed what, when and with what result, as the hosts remember it. */
export function history(cluster: Cluster, options: EngineOptions & Selection = {}): Promise<History> {
  return withSession(cluster, options, (session) => historyIn(session, selectHosts(cluster, options)));
}
