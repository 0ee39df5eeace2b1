import type { Difference } from '@k0sway/drift';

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
  | 'config'
  | 'file'
  | 'token'
  | 'certificate'
  | 'module'
  | 'sysctl'
  | 'firewall'
  | 'helper'
  | 'retired-file'
  | 'node-marks'
  | 'api-server'
  | 'node'
  | 'cordon'
  | 'etcd-member'
  | 'dynamic-config'
  | 'stack'
  | 'object'
  | 'chart'
  | 'release';

export interface ClusterDifference extends Difference<Subject> {
  /** The file, stack or chart that it concerns. */
  item?: string;
  /** Why `apply` will leave it as it is. */
  unrepairable?: string;
}

/** Something that was right when we left it, and that the file cannot have changed. */
export function hostMoved(
  host: string | undefined,
  subject: Subject,
  expected: unknown,
  actual: unknown,
  key?: string,
): ClusterDifference {
  return { ...(host && { host }), subject, ...(key && { key }), expected, actual, moved: 'host' };
}

export function about(item: string, differences: readonly ClusterDifference[]): ClusterDifference[] {
  return differences.map((difference) => ({ ...difference, item }));
}
