import { isController } from '@k0sway/config';
import { datastoreMoves } from '../../declare/datastore.js';
import type { Target } from '../../declare/declaration.js';
import { servingControllers } from '../../declare/roster.js';
import type { Problem } from '../../errors.js';
import { installedRole } from '../../observe/state.js';
import type { Draft } from '../draft.js';

/** A controller that looks elsewhere for its data starts well, and serves an empty cluster. */
export function datastoreProblems(draft: Draft): Problem[] {
  const [serving] = servingControllers(draft.declaration);
  return draft.declaration.targets.flatMap((target) => {
    const { host, intent, config, install } = target;
    const model = intent === 'install' ? serving : isReconfigured(draft, target) ? target : undefined;
    if (!model || !isController(host.role)) return [];
    const { facts } = model;
    const standing = {
      config: facts.config,
      role: installedRole(facts) ?? host.role,
      dataDir: facts.paths.dataDir,
    };
    return datastoreMoves(standing, { config, role: host.role, dataDir: install.paths.dataDir }).map(
      (move) => ({
        code: 'fixed-field',
        host: host.name,
        message: `${move}.`,
        cure: 'It is fixed when the cluster is created: put the file back. If you have moved the data yourself, change k0s.yaml on the controllers first.',
      }),
    );
  });
}

/** Where only the host's k0s.yaml was edited or lost, the file leads back to the data. */
function isReconfigured(draft: Draft, { host, intent }: Target): boolean {
  const differences = draft.differencesOf(host.name, 'config');
  const ofStorage = differences.filter(({ key = '' }) => /^spec\.(storage|api\.(extra|raw)Args)/.test(key));
  const onlyOnHost = ofStorage.length > 0 && ofStorage.every(({ moved }) => moved === 'host');
  return intent === 'keep' && differences.length > 0 && !onlyOnHost;
}
