import type { Cluster } from '@k0sway/config';
import { type Verdict, verdict } from '@k0sway/drift';
import type { ClusterDifference } from '../compare/difference.js';
import { describeProblem } from '../errors.js';
import { Consultation } from '../extend/consult.js';
import { selectHosts } from '../host/select.js';
import { survey, type SurveyOptions } from '../loop/survey.js';
import { Draft } from '../plan/draft.js';
import { problemsOf } from '../plan/problems/problems.js';
import { statusFrom } from '../report/status.js';
import { type EngineOptions, withSession } from '../session.js';

export interface Drift extends Verdict {
  differences: ClusterDifference[];
  /** Why `apply` would refuse to repair them as things stand. */
  obstacles: string[];
  /** Hosts that did not answer, and of which nothing is known. */
  skipped: string[];
}

/** Read-only. Compares the file, the hosts' records and the live hosts, and refreshes the stored status. */
export function drift(cluster: Cluster, options: EngineOptions & SurveyOptions = {}): Promise<Drift> {
  return withSession(cluster, options, async (session) => {
    const { observation, declaration, ...compared } = await survey(session, {
      ...options,
      scope: 'all',
      inOrder: false,
      details: true,
    });
    const selected = selectHosts(cluster, options);
    const [reported] = await Promise.all([
      new Consultation(session, observation.hosts, selected).drift(),
      statusFrom(session, observation, selected),
    ]);
    const differences = [...compared.differences, ...reported];
    return session.redactor.value({
      ...verdict(differences),
      differences,
      obstacles: problemsOf(new Draft(declaration, compared.differences, {})).map(describeProblem),
      skipped: declaration.skipped.map(({ host }) => host.name),
    });
  });
}
