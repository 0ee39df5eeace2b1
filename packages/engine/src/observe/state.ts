import { X509Certificate } from 'node:crypto';
import { isController, valueAt, type ValueMap } from '@k0sway/config';
import { sha256 } from '../digest.js';
import type { HostFacts } from './facts.js';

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

export function hasOutsideDatastore(config: ValueMap | undefined): boolean {
  if (valueAt(config, 'spec', 'storage', 'etcd', 'externalCluster') !== undefined) return true;
  const source = valueAt(config, 'spec', 'storage', 'kine', 'dataSource') as { reveal(): string } | undefined;
  const inUse = valueAt(config, 'spec', 'storage', 'type') === 'kine';
  return inUse && source !== undefined && !source.reveal().startsWith('sqlite:');
}

/** How often the cluster had been recovered when this controller became a member. */
export function generationOf({ record }: HostFacts): number {
  return record?.generation ?? 0;
}

/** The version that the host runs, or would run if it were started. */
export function currentVersion({ process, binary, record }: HostFacts): string | undefined {
  return process?.version ?? binary?.version ?? record?.binary?.version;
}

/** `clusterId` for many hosts, which nearly all hold the same certificate. Parsing one is slow. */
export function clusterIdReader(): (caCertificate: string) => string {
  const known = new Map<string, string>();
  return (pem) => {
    const id = known.get(pem) ?? clusterId(pem);
    known.set(pem, id);
    return id;
  };
}

/** A cluster is known by the digest of its CA's key, which outlives a renewal of the certificate. */
export function clusterId(caCertificate: string): string {
  return sha256(new X509Certificate(caCertificate).publicKey.export({ type: 'spki', format: 'der' }));
}
