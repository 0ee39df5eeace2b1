import { type Cluster, isController } from '@k0sway/config';
import { selectHosts, type Selection } from '../host/select.js';
import { observe } from '../observe/observe.js';
import { type Status, statusFrom } from '../report/status.js';
import { type EngineOptions, withSession } from '../session.js';

/** Read-only. A host that does not answer is listed with its error, and hides none of the others. */
export function status(cluster: Cluster, options: EngineOptions & Selection = {}): Promise<Status> {
  return withSession(cluster, options, async (session) => {
    const selected = selectHosts(cluster, options);
    const wanted = new Set(selected);
    const asked = cluster.hosts.filter((host) => wanted.has(host) || isController(host.role));
    return statusFrom(session, await observe(session, asked, { details: true }), selected);
  });
}
