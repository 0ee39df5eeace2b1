import { isController } from '@k0sway/config';
import { wrongClusterProblems } from '../declare/identity.js';
import { refuse } from '../errors.js';
import { selectHosts, type Selection } from '../host/select.js';
import { apiOf, type KubeApi, noApi } from '../kube/api.js';
import type { ObservedHost } from '../observe/facts.js';
import { requireReachable } from '../observe/observe.js';
import { probeHosts } from '../observe/probe-hosts.js';
import { speakerAmong } from '../observe/state.js';
import type { Session } from '../session.js';

export interface Controller extends ObservedHost {
  api: KubeApi;
  ca: string;
}

/** One healthy controller, for an operation that needs no more. The others may be down, or slow. */
export async function healthyController(session: Session, selection: Selection): Promise<Controller> {
  const controllers = selectHosts(session.cluster, selection).filter(
    ({ role, reset }) => isController(role) && !reset,
  );
  const { probed, unreachable } = await probeHosts(session, controllers, {
    sparing: { afterMs: 1000, spares: (_, answered) => speakerAmong(answered) !== undefined },
  });
  const healthy = speakerAmong(probed);
  // A host that answers as somebody else is never passed over.
  requireReachable(unreachable.filter(({ error }) => !healthy || error.code !== 'unreachable'));
  if (!healthy?.facts.caCertificate) throw noApi();
  refuse(await wrongClusterProblems(session, [healthy]));
  return {
    ...healthy,
    ca: healthy.facts.caCertificate,
    api: apiOf(session, [healthy]),
  };
}
