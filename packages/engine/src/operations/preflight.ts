import type { Cluster } from '@k0sway/config';
import { compareCluster } from '../compare/compare.js';
import { declare } from '../declare/declare.js';
import { isFresh } from '../declare/roster.js';
import type { Problem } from '../errors.js';
import { Consultation } from '../extend/consult.js';
import { selectHosts, type Selection } from '../host/select.js';
import { observe } from '../observe/observe.js';
import { Draft } from '../plan/draft.js';
import { problemsOf } from '../plan/problems/problems.js';
import { portProblems } from '../run/steps/ports.js';
import { type EngineOptions, withSession } from '../session.js';

export interface Preflight {
  ok: boolean;
  /** False when a host could not be reached, trusted or administered. That is among the problems. */
  reachable: boolean;
  problems: Problem[];
  notices: string[];
}

/** Read-only, but for listeners that last some seconds. Everything that would stop `apply`, each with its cure. */
export function preflight(cluster: Cluster, options: EngineOptions & Selection = {}): Promise<Preflight> {
  return withSession(cluster, options, async (session) => {
    const selected = new Set(selectHosts(cluster, options));
    const { unreachable, ...observed } = await observe(session);
    const declaration = await declare(
      session,
      { ...observed, unreachable: [] },
      { scope: 'all', selected, inOrder: false },
    );
    const problems = [
      ...unreachable.map(({ host, error }) => ({
        code: error.code,
        host: host.name,
        message: error.message.replace(`${host.name}: `, ''),
        cure: error.hint ?? '',
      })),
      ...problemsOf(new Draft(declaration, compareCluster(declaration), {})),
      ...(await new Consultation(session, observed.hosts, [...selected]).preflight()),
      // A firewall that we manage is opened by `apply`, before it tries the ports.
      ...(declaration.targets.some(({ firewall }) => firewall)
        ? []
        : await portProblems(session, declaration, declaration.targets.filter(isFresh))),
    ];
    const notices = observed.hosts
      .filter(({ facts }) => facts.machine.selinuxEnforcing)
      .map(
        ({ host }) =>
          `${host.name}: SELinux is enforcing. k0s needs container-selinux, its labels on the data directory, and enable_selinux in containerd.`,
      );
    return session.redactor.value({
      ok: problems.length === 0,
      reachable: unreachable.length === 0,
      problems,
      notices,
    });
  });
}
