import type { Problem } from '../../errors.js';
import type { Draft } from '../draft.js';
import { shapeProblems, stackProblems } from './cluster.js';
import { datastoreProblems } from './datastore.js';
import { directoryProblems } from './directories.js';
import { fileProblems } from './files.js';
import { fixedFieldProblems } from './fixed.js';
import { hazardProblems } from './hazards.js';
import { identityProblems } from './identity.js';
import { nodeProblems } from './node.js';
import { preflightProblems } from './preflight.js';
import { roleProblems } from './roles.js';
import { versionProblems } from './versions.js';

/** Everything for which a plan is refused. */
export function problemsOf(draft: Draft): Problem[] {
  const { declaration, options } = draft;
  return [
    ...identityProblems(draft),
    ...roleProblems(draft),
    ...versionProblems(declaration, options),
    ...hazardProblems(draft),
    ...fixedFieldProblems(draft),
    ...datastoreProblems(draft),
    ...directoryProblems(declaration),
    ...fileProblems(declaration),
    ...shapeProblems(declaration),
    ...stackProblems(declaration),
    ...nodeProblems(declaration),
    ...preflightProblems(declaration),
  ];
}
