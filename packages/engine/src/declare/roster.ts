import { isController } from '@k0sway/config';
import type { HostRecord } from '../observe/record.js';
import { currentVersion, hasJoined, isServing } from '../observe/state.js';
import type { Declaration, Target } from './declaration.js';
import { apiPort } from './k0s-config.js';

// Who is in the cluster now, and who will be after the run.

/** It gets a new install of k0s. */
export function isFresh({ intent }: Pick<Target, 'intent'>): boolean {
  return intent === 'install' || intent === 'rebuild';
}

/** This run takes k0s off it, for good or to install it again. */
export function isGoing({ intent }: Target): boolean {
  return intent === 'remove' || intent === 'rebuild';
}

/** Neither this run nor the file takes it out of the cluster. */
export function isStaying(target: Target): boolean {
  return !isGoing(target) && !target.host.reset;
}

/** It is to run another version than it does. */
export function changesVersion({ facts, binary }: Target): boolean {
  return currentVersion(facts) !== binary.version;
}

/** It is a controller whose API server is to move to another port. */
export function changesApiPort({ facts, config }: Target): boolean {
  return config !== undefined && facts.config !== undefined && apiPort(facts.config) !== apiPort(config);
}

/** Controllers that are part of the cluster now. */
export function servingControllers({ targets }: Pick<Declaration, 'targets'>): Target[] {
  return targets.filter(isServing);
}

/** Controllers that will be part of the cluster after the run, those that serve now first. */
export function futureControllers(declaration: Declaration): Target[] {
  const joining = declaration.targets.filter(
    ({ intent, host }) => intent === 'install' && isController(host.role),
  );
  const serving = servingControllers(declaration).filter(isStaying);
  return [
    ...serving.filter(({ facts }) => facts.apiReady),
    ...serving.filter(({ facts }) => !facts.apiReady),
    ...joining,
  ];
}

/** What concerns the whole cluster is recorded on every controller, and any one copy will do. */
export function clusterRecord<Key extends keyof HostRecord>(
  declaration: Declaration,
  key: Key,
): HostRecord[Key] | undefined {
  return futureControllers(declaration).find(({ facts }) => facts.record?.[key])?.facts.record?.[key];
}

/** The nodes of hosts that stay. One that goes must not take such a node with it, though it had the same name. */
export function nodeNamesInUse({ targets }: Declaration): Set<string> {
  const staying = targets.filter((target) => isStaying(target) && hasJoined(target.facts));
  return new Set(staying.map(({ nodeName }) => nodeName));
}
