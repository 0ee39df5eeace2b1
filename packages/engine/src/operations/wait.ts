import { type Cluster, isController } from '@k0sway/config';
import { selectHosts, type Selection } from '../host/select.js';
import { observe, requireReachable } from '../observe/observe.js';
import { awaitReadiness } from '../report/await-readiness.js';
import type { Readiness } from '../report/readiness.js';
import { type EngineOptions, withSession } from '../session.js';

export interface WaitOptions extends EngineOptions, Selection {
  /** Defaults to the file's `options.wait.timeout`. */
  timeoutMs?: number;
}

/** Read-only. Waits until the nodes are Ready and kube-system's pods run. A host that cannot be reached is an error. */
export function wait(cluster: Cluster, options: WaitOptions = {}): Promise<Readiness> {
  return withSession(cluster, options, async (session) => {
    const selected = new Set(selectHosts(cluster, options));
    const asked = cluster.hosts.filter(
      (host) => !host.reset && (selected.has(host) || isController(host.role)),
    );
    const observation = await observe(session, asked);
    requireReachable(observation.unreachable);
    return awaitReadiness(session, observation, {
      ...options,
      timeoutMs: options.timeoutMs ?? cluster.options.wait.timeoutMs,
    });
  });
}
