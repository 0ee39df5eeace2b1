import { parseVersion } from '@k0sway/config';
import type { Target } from '../declare/declaration.js';
import { currentVersion } from '../observe/state.js';

export const FIRST_WITH_ETCD_3_6 = 34;

export function minorOf(version: string | undefined): number | undefined {
  return parseVersion(version ?? '')?.minor;
}

export function changesMinor({ facts, binary }: Target): boolean {
  return minorOf(currentVersion(facts)) !== minorOf(binary.version);
}

/** Whether the host's etcd, as it is or as its k0s implies, is still to go from 3.5 to 3.6. */
export function crossesEtcdMinor({ facts, binary }: Target): boolean {
  const old =
    facts.etcdVersion?.startsWith('3.5.') ??
    (minorOf(currentVersion(facts)) ?? Infinity) < FIRST_WITH_ETCD_3_6;
  return facts.datastore === 'etcd' && old && (minorOf(binary.version) ?? 0) >= FIRST_WITH_ETCD_3_6;
}
