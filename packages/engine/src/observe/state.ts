import {
  datastoreOf,
  type Flags,
  isController,
  kubeletArgument,
  type Role,
  type ValueMap,
} from '@k0sway/config';
import type { Place } from '../artifacts/destinations.js';
import type { HostFacts, ObservedHost } from './facts.js';

/**
 * `bare`: no k0s. `partial`: installed, but not yet part of a cluster. `stopped`: part of one, but not running.
 * `resetting`: a reset has begun and not ended.
 */
export type HostState = 'bare' | 'partial' | 'stopped' | 'running' | 'resetting';

export function stateOf(facts: HostFacts): HostState {
  if (facts.record?.phase === 'resetting') return 'resetting';
  if (hasJoined(facts)) return facts.process ? 'running' : 'stopped';
  return facts.unit || facts.record ? 'partial' : 'bare';
}

export function hasJoined(facts: HostFacts): boolean {
  if (facts.datastore) return true;
  if (!holdsControllerRole(facts)) return facts.kubeletServer !== undefined;
  // With an outside datastore, the CA is all that a controller keeps.
  return hasOutsideDatastore(facts.config) && facts.caCertificate !== undefined;
}

export function holdsControllerRole({ unit, record, datastore }: HostFacts): boolean {
  const role = unit?.role ?? record?.role;
  return role ? isController(role) : datastore !== undefined;
}

/** Whether the host is one of the cluster's controllers now, whatever the file wants of it. */
export function isServing({ facts }: ObservedHost): boolean {
  return hasJoined(facts) && holdsControllerRole(facts);
}

export function installedRole({ unit, record, datastore }: HostFacts): Role | undefined {
  return record?.role ?? unit?.role ?? (datastore && 'controller');
}

export function installedNodeName(facts: HostFacts): string {
  return facts.record?.nodeName ?? nodeNameOf(facts.unit?.flags ?? {}, facts);
}

export function nodeNameOf(flags: Flags, { machine }: HostFacts): string {
  return (kubeletArgument(flags, 'hostname-override') ?? machine.hostname).toLowerCase();
}

export function hasOutsideDatastore(config: ValueMap | undefined): boolean {
  const { kind } = datastoreOf(config, 'controller');
  return kind === 'external-etcd' || kind === 'database';
}

/** The SQLite file that the host's own configuration names. */
export function sqlitePath({
  config,
  unit,
  record,
  paths,
}: Pick<HostFacts, 'config' | 'unit' | 'record' | 'paths'>): string | undefined {
  const role = unit?.role ?? record?.role ?? 'controller';
  const datastore = datastoreOf(config, role, paths.dataDir);
  return isController(role) && datastore.kind === 'sqlite' ? datastore.path : undefined;
}

/** The paths at which the record says that we have placed a file. */
export function recordedFiles({ record }: HostFacts): string[] {
  return [...new Set([...Object.keys(record?.files ?? {}), ...(record?.created ?? [])])];
}

/** How often the cluster had been recovered when this controller became a member. */
export function generationOf({ record }: HostFacts): number {
  return record?.generation ?? 0;
}

export function newestGeneration(hosts: readonly ObservedHost[]): number {
  return Math.max(0, ...hosts.map(({ facts }) => generationOf(facts)));
}

/** The version that the host runs, or would run if it were started. */
export function currentVersion({ process, binary, record }: HostFacts): string | undefined {
  return process?.version ?? binary?.version ?? record?.binary?.version;
}

export function placeOf({ machine, paths }: HostFacts, version: string | undefined): Place {
  return { version, arch: machine.arch, dataDir: paths.dataDir };
}

/** The first host whose API is ready. Members from before a recovery may have a quorum of their own, and do not count. */
export function speakerAmong<T extends ObservedHost>(hosts: readonly T[]): T | undefined {
  const newest = newestGeneration(hosts);
  return hosts.find(({ facts }) => facts.apiReady && generationOf(facts) === newest);
}
