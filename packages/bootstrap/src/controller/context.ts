import type { ValueMap } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import type { Releases } from '../node/releases.js';
import type { Owner, WorkloadCluster } from '../resources/cluster-api.js';
import type { ConfigKind, Status } from '../resources/schema.js';
import type { ApiObject, KubeApi } from './api.js';
import type { Watched } from './watched.js';
import type { Workloads } from './workloads.js';

export type OwnerKind = 'Machine' | 'MachinePool';

/** What one term of leadership shares among its reconciliations. */
export interface Context {
  api: KubeApi;
  /** The group and version of Cluster API's kinds. */
  clusterApi: string;
  configs: Record<ConfigKind, Watched<ApiObject>>;
  owners: Record<OwnerKind, Watched<Owner>>;
  clusters: Watched<WorkloadCluster>;
  workloads: Workloads;
  releases: Releases;
  tokenLifetimeMs: number;
}

/** A config, with its machine and its cluster. */
export interface Member {
  object: ApiObject;
  owner: Owner;
  cluster: WorkloadCluster & Required<Pick<WorkloadCluster, 'endpoint'>>;
}

export const WAITING = 'waiting-for-control-plane';
export const MANAGED_BY = 'app.kubernetes.io/managed-by';

export function isReady(config: ApiObject | undefined): boolean {
  return (config?.status as Status | undefined)?.ready === true;
}

export function waiting(message: string): K0swayError {
  return new K0swayError(WAITING, message);
}

/** Metadata that lets an object go, and move, with its cluster. */
export function ownedBy(
  { clusterApi }: Context,
  { name, uid }: WorkloadCluster,
): ValueMap & { labels: ValueMap } {
  return {
    labels: { [MANAGED_BY]: 'k0sway' },
    ownerReferences: [{ apiVersion: clusterApi, kind: 'Cluster', name, uid }],
  };
}
