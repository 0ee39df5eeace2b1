import type { Difference, Moved } from '@k0sway/drift';
import type { Named } from '../kube/identity.js';

export type Subject =
  | 'host'
  | 'record'
  | 'transaction'
  | 'role'
  | 'binary'
  | 'version'
  | 'unit'
  | 'enabled'
  | 'service'
  | 'flags'
  | 'running-flags'
  | 'environment'
  | 'running-environment'
  | 'exposed-secret'
  | 'config'
  | 'file'
  | 'token'
  | 'certificate'
  | 'module'
  | 'sysctl'
  | 'firewall'
  | 'helper'
  | 'retired-file'
  | 'dropped-file'
  | 'node-marks'
  | 'api-server'
  | 'worker-profile'
  | 'node'
  | 'cordon'
  | 'etcd-member'
  | 'dynamic-config'
  | 'stack'
  | 'object'
  | 'chart'
  | 'release'
  | 'extension';

export interface ClusterDifference extends Difference<Subject> {
  /** The file, stack, chart or extension that it concerns. */
  item?: string;
  /** An object that leaves its stack: deleted, or declared in another stack or as one of the file's documents. */
  leaving?: Named & { to: 'pruned' | 'stack' | 'document' };
  /** Why `apply` will leave it as it is. */
  unrepairable?: string;
}

type DifferenceMaker = (
  host: string | undefined,
  subject: Subject,
  expected: unknown,
  actual: unknown,
  key?: string,
) => ClusterDifference;

/** Makes differences in which that side has moved. `host` is absent for one that concerns the cluster. */
export function movedBy(moved: Moved): DifferenceMaker {
  return (host, subject, expected, actual, key) => ({
    ...(host && { host }),
    subject,
    ...(key && { key }),
    expected,
    actual,
    moved,
  });
}

/** Something that was right when we left it, and that the file cannot have changed. */
export const hostMoved = movedBy('host');

/** Something that the file now wants otherwise. */
export const fileMoved = movedBy('file');

export function about(item: string, differences: readonly ClusterDifference[]): ClusterDifference[] {
  return differences.map((difference) => ({ ...difference, item }));
}

export function itemsOf(differences: readonly ClusterDifference[]): string[] {
  return [...new Set(differences.flatMap(({ item }) => item ?? []))];
}
