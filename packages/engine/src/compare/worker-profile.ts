import { parseVersion, runsPods } from '@k0sway/config';
import { recordedAt } from '@k0sway/drift';
import type { Declaration, Target } from '../declare/declaration.js';
import { futureControllers } from '../declare/roster.js';
import { profileName } from '../declare/worker-settings.js';
import { type ClusterDifference, fileMoved } from './difference.js';

const PROFILES = 'spec.workerProfiles';

/** The settings that have changed since each kubelet was started. */
export function compareWorkerProfiles(declaration: Declaration): ClusterDifference[] {
  const { targets, workers, live } = declaration;
  if (!live || workers.profiles === 'left') return [];
  const minorOf = ({ binary }: Target): number | undefined => parseVersion(binary.version ?? '')?.minor;
  const served = new Set(futureControllers(declaration).map(minorOf));
  const wanted = workers.wanted.profiles ?? {};

  return targets
    .filter(({ host, intent, aspects }) => intent === 'keep' && aspects.has('service') && runsPods(host.role))
    .flatMap((target) => {
      const { profiles: started = workers.assumed.profiles ?? {}, inDoubt } =
        target.facts.record?.workerSettings ?? {};
      const own = `${PROFILES}[${profileName(target.install.flags)}].values`;
      const changed = Object.keys({ ...started, ...wanted })
        .filter((path) => recordedAt(started, path).digest !== recordedAt(wanted, path).digest)
        .filter((path) => !path.startsWith(PROFILES) || path.startsWith(own));
      return (inDoubt && changed.length === 0 ? [own] : changed.sort()).map((path) => ({
        ...fileMoved(target.host.name, 'worker-profile', 'as declared', 'as at its last start', path),
        ...(!served.has(minorOf(target)) && {
          unrepairable: `${target.host.name} gets it once it has the controllers’ minor version, as k0s keeps no other’s profiles up to date.`,
        }),
      }));
    });
}
