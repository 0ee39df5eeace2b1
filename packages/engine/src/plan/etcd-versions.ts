import type { Target } from '../declare/declaration.js';
import { currentVersion } from '../observe/state.js';
import { changesMinor, minorOf } from './versions.js';

/** The minor of k0s that brings each minor of etcd 3, and the patch of the one before that every member needs. */
export const ETCD_STEPS = [
  { k0s: 34, etcd: 6, fromPatch: 26, through: 'v1.33.8+k0s.1 or a later 1.33' },
  { k0s: 37, etcd: 7, fromPatch: 11, through: 'the newest 1.36' },
] as const;

const OLDEST_ETCD = 5;
const NEWEST_KNOWN_K0S = 37;

export function etcdMinorOf(k0sVersion: string | undefined): number {
  return ETCD_STEPS.findLast(({ k0s }) => k0s <= (minorOf(k0sVersion) ?? 0))?.etcd ?? OLDEST_ETCD;
}

/** As the host has it, or as its k0s implies. */
export function presentEtcdMinor({ facts, binary }: Target): number {
  return Number(facts.etcdVersion?.split('.')[1] ?? etcdMinorOf(currentVersion(facts) ?? binary.version));
}

/** Whether the host's etcd is still to go up a minor. With a k0s newer than we know, any upgrade may take it there. */
export function crossesEtcdMinor(target: Target): boolean {
  const { facts, binary } = target;
  const unknown = changesMinor(target) && (minorOf(binary.version) ?? 0) > NEWEST_KNOWN_K0S;
  return facts.datastore === 'etcd' && (unknown || etcdMinorOf(binary.version) > presentEtcdMinor(target));
}
