import { timestamp } from '../time.js';
import type { BootstrapConfig } from './config.js';
import { clusterSecret, type Manifest } from './data.js';
import type { Status } from './schema.js';

/** Why a config has no data yet. */
export interface Obstacle {
  reason: 'WaitingForControlPlaneInitialization' | 'DataSecretGenerationFailed' | 'InternalError';
  message: string;
}

export function isWaiting({ reason }: Obstacle): boolean {
  return reason === 'WaitingForControlPlaneInitialization';
}

/** The key beside `value` and `format` under which the provider remembers a machine's token. */
export const TOKEN_KEY = 'bootstrap-token';

export function bootstrapSecret(
  { apiVersion, kind, metadata, spec }: BootstrapConfig,
  clusterName: string | undefined,
  data: { value: string; [TOKEN_KEY]?: string },
): Manifest {
  const { name, namespace, uid } = metadata;
  const owner = { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
  return clusterSecret(
    { name: clusterName, namespace },
    name,
    { ...data, format: 'cloud-config' },
    {
      labels: { 'app.kubernetes.io/component': 'bootstrap', ...spec.secretMetadata?.labels },
      annotations: spec.secretMetadata?.annotations,
      ownerReferences: uid ? [owner] : undefined,
    },
  );
}

/** With no obstacle, the config is ready. */
export function statusOf(secretName: string, obstacle?: Obstacle, previous: Status = {}): Status {
  const status = obstacle ? 'False' : 'True';
  const explanation = obstacle
    ? { ...obstacle, severity: severityOf(obstacle) }
    : { reason: 'Available', message: '' };
  const conditions = ['Ready', 'DataSecretAvailable'].map((type) => ({
    type,
    status,
    lastTransitionTime:
      previous.conditions?.find((old) => old.type === type && old.status === status)?.lastTransitionTime ??
      timestamp(),
    ...explanation,
  }));
  if (obstacle) return { ready: false, conditions };
  return { ready: true, dataSecretName: secretName, initialization: { dataSecretCreated: true }, conditions };
}

function severityOf(obstacle: Obstacle): string {
  return isWaiting(obstacle) ? 'Info' : 'Error';
}
