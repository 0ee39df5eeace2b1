import { type Flags, flagValue, listAt, type Value, valueAt, type ValueMap } from '@k0sway/config';
import { compare, type Snapshot, snapshot } from '@k0sway/drift';
import { sameToTheApi } from '../kube/equivalent.js';
import { withinSchema } from '../kube/schema.js';
import type { ClusterFacts, ObservedHost } from '../observe/facts.js';
import type { WorkerSettings } from '../observe/record.js';
import { externalServer } from './endpoints.js';
import {
  apiPort,
  clusterWidePart,
  gatesFor,
  KONNECTIVITY_PORT,
  konnectivityPort,
  nodeLocalPart,
  unlessDefault,
} from './k0s-config.js';

/** What workers take from k0s's configuration, which they read only as they start. */
export interface WorkerOutlook {
  /** What the controllers hand out once the run has done its part on them. */
  wanted: WorkerSettings;
  /** For a worker whose record does not say what it started with. */
  assumed: WorkerSettings;
  /** Whether the controllers have the file's profiles already, get them in this run, or are left without. */
  profiles: 'in-force' | 'changing' | 'left';
}

interface Situation {
  /** The file's configuration, and whether the run brings the controllers to it. */
  stated: ValueMap | undefined;
  applies: boolean;
  serving: readonly ObservedHost[];
  live: ClusterFacts | undefined;
}

export function workerOutlook({ stated, applies, serving, live }: Situation): WorkerOutlook {
  const running = serving.find(({ facts }) => facts.config)?.facts.config;
  const records = serving.flatMap(({ facts }) => facts.record ?? []);
  const recorded = records.find(({ dynamicConfig }) => dynamicConfig)?.dynamicConfig;
  const behind = serving
    .map(({ facts }) => lagOf(stated, facts.config, live, recorded))
    .find((lag) => Object.keys(lag).length > 0);
  const asStated = { endpoint: endpointOf(stated), profiles: snapshot(profilePart(stated)) };
  const leaves = Object.entries({ ...asStated.profiles, ...behind });
  const present = {
    endpoint: endpointOf(serving.length > 0 ? running : stated),
    profiles: stated && Object.fromEntries(leaves.filter(([, digest]) => digest !== '')),
  };
  const first = records.find(({ firstWorkerSettings }) => firstWorkerSettings)?.firstWorkerSettings;
  return {
    wanted: stated && applies ? asStated : present,
    assumed: { ...present, ...first },
    profiles: !stated || (behind && !applies) ? 'left' : behind ? 'changing' : 'in-force',
  };
}

/** The leaves at which a controller's profiles are not the file's. One that it lacks is empty. */
function lagOf(
  stated: ValueMap | undefined,
  own: ValueMap | undefined,
  live: ClusterFacts | undefined,
  recorded: Snapshot | undefined,
): Snapshot {
  const inForce = profilePart(configInForce(own, live?.dynamicConfig));
  const digests = snapshot(inForce);
  const differences = compare({
    subject: 'profile',
    declared: profilePart(withinSchema(stated ?? {}, live?.configSchema)),
    live: inForce,
    recorded,
    // The live object holds defaults, and what others have set.
    partial: live?.dynamicConfig !== undefined,
    equivalent: sameToTheApi,
  });
  return Object.fromEntries(differences.map(({ key = '' }) => [key, digests[key] ?? '']));
}

/** A controller's k0s.yaml, with the cluster's live configuration in place of what that stands for. */
export function configInForce(own: ValueMap | undefined, dynamic: ValueMap | undefined): ValueMap {
  if (!dynamic) return own ?? {};
  const [local, wide] = [nodeLocalPart(own).spec, clusterWidePart(dynamic).spec] as [ValueMap, ValueMap];
  const network = { ...(local.network as ValueMap), ...(wide.network as ValueMap) };
  return { spec: { ...local, ...wide, network } };
}

function endpointOf(config: ValueMap | undefined): string {
  return externalServer(config) ?? `port ${apiPort(config)}`;
}

/** All that goes into the worker profiles and can change, under its own paths. A stated default is left out. */
function profilePart(config: ValueMap | undefined): ValueMap {
  const at = (...path: string[]): Value | undefined => valueAt(config, 'spec', ...path);
  const balanced = at('network', 'nodeLocalLoadBalancing', 'enabled') === true;
  return {
    spec: {
      workerProfiles: listAt(config, 'spec', 'workerProfiles'),
      featureGates: gatesFor('kubelet', config),
      images: {
        repository: at('images', 'repository'),
        pause: at('images', 'pause'),
        default_pull_policy: balanced
          ? unlessDefault('IfNotPresent', at('images', 'default_pull_policy'))
          : undefined,
      },
      // A node's balancer learns of the servers through itself, so it can be left with none on the old port.
      api: { port: balanced ? unlessDefault(apiPort(undefined), apiPort(config)) : undefined },
      konnectivity: {
        agentPort: balanced ? unlessDefault(KONNECTIVITY_PORT, konnectivityPort(config)) : undefined,
      },
      network: {
        clusterDomain: unlessDefault('cluster.local', at('network', 'clusterDomain')),
        dualStack: { enabled: unlessDefault(false, at('network', 'dualStack', 'enabled')) },
        nodeLocalLoadBalancing: balanced
          ? balancingPart(at('network', 'nodeLocalLoadBalancing') as ValueMap)
          : undefined,
      },
    },
  };
}

function balancingPart(balancing: ValueMap): ValueMap {
  return { ...balancing, type: unlessDefault('EnvoyProxy', balancing.type) };
}

export function profileName(flags: Flags): string {
  return flagValue(flags, 'profile') || 'default';
}
