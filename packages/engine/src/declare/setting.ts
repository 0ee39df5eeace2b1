import { type Cluster, type Host, isController, type ValueMap } from '@k0sway/config';
import { loginAddress } from '../host/select.js';
import type { KubeNode } from '../kube/objects.js';
import { nodesByName } from '../observe/cluster.js';
import type { Observation } from '../observe/facts.js';
import { isServing, newestGeneration } from '../observe/state.js';
import type { Casting } from './cast.js';
import { holdBackCharts } from './charts.js';
import type { Scope } from './declaration.js';
import type { Reach } from './intent.js';
import { readsDynamically } from './k0s-config.js';
import { isFresh } from './roster.js';
import { type WorkerOutlook, workerOutlook } from './worker-settings.js';

/** What all hosts share. */
export interface Setting {
  /** The cluster's. */
  name: string;
  scope: Scope;
  /** The file's k0s configuration, where the run acts on it. */
  stated?: ValueMap;
  /** Charts that are kept out of it until those of a lower order are reconciled. */
  heldCharts: readonly string[];
  /** That of a controller that is already there. */
  running?: ValueMap;
  dynamic: boolean;
  workers: WorkerOutlook;
  generation: number;
  founder?: Host;
  controllerAddresses: readonly string[];
  nodes: ReadonlyMap<string, KubeNode>;
}

export function settingOf(
  cluster: Cluster,
  { live }: Observation,
  castings: readonly Casting[],
  reach: Reach & { inOrder: boolean },
): Setting {
  const { scope, inOrder } = reach;
  const serving = castings.filter(isServing);
  const running = serving.find(({ facts }) => facts.config)?.facts.config;
  const founder = serving.length === 0 ? chooseFounder(castings.filter(isNewController)) : undefined;

  // Controllers share one configuration, so a run that cannot change them all changes none.
  const reconfigures = (scope === 'all' || scope === 'helm') && coversEveryController(cluster, reach);
  const wanted = founder || reconfigures ? cluster.k0s.config : undefined;
  const due = wanted && inOrder ? holdBackCharts(wanted, live?.dynamicConfig ?? running, live) : undefined;

  return {
    name: cluster.name,
    scope,
    stated: due?.config ?? wanted,
    heldCharts: due?.held ?? [],
    running,
    dynamic: cluster.k0s.dynamicConfig || serving.some(({ facts }) => readsDynamically(facts.unit?.flags)),
    workers: workerOutlook({
      stated: cluster.k0s.config,
      applies: wanted !== undefined && scope !== 'helm',
      serving,
      live,
    }),
    generation: newestGeneration(serving),
    founder: founder?.host,
    controllerAddresses: controllerAddresses(castings),
    nodes: nodesByName(live),
  };
}

export function coversEveryController({ hosts }: Cluster, { selected }: Reach): boolean {
  return hosts.every((host) => !isController(host.role) || host.reset || selected.has(host));
}

export function isNewController(casting: Casting): boolean {
  return isFresh(casting) && isController(casting.host.role);
}

/** One that an earlier run already chose goes on founding, as its process may be about to. */
function chooseFounder(candidates: readonly Casting[]): Casting | undefined {
  return candidates.find(({ facts: { unit } }) => unit && !unit.flags['token-file']) ?? candidates[0];
}

function controllerAddresses(castings: readonly Casting[]): string[] {
  return castings
    .filter(({ host }) => isController(host.role) && !host.reset)
    .flatMap(({ host, privateAddresses }) => [loginAddress(host), ...privateAddresses]);
}
