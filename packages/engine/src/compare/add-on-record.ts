import { fingerprint, snapshot } from '@k0sway/drift';
import type { Declaration, Target } from '../declare/declaration.js';
import { clusterWidePart } from '../declare/k0s-config.js';
import { objectKey } from '../kube/identity.js';
import type { HostRecord } from '../observe/record.js';
import { chartSnapshot } from './helm.js';
import { futureControllers } from './membership.js';

type AddOnRecord = Pick<HostRecord, 'charts' | 'dynamicConfig' | 'objects'>;

/** What each controller's record says of the cluster as a whole, once the add-ons in scope are as declared. */
export function addOnRecord({ charts, dynamic, config, scope, stacks, cluster }: Declaration): AddOnRecord {
  const objects = cluster.objects.map((object) => [objectKey(object), fingerprint(object.body)] as const);
  return {
    ...(charts && { charts: chartSnapshot(charts) }),
    ...(charts && dynamic && scope !== 'helm' && { dynamicConfig: snapshot(clusterWidePart(config)) }),
    ...(stacks && { objects: Object.fromEntries(objects) }),
  };
}

export function behindOnAddOns(declaration: Declaration): Target[] {
  const wanted = Object.entries(addOnRecord(declaration));
  return futureControllers(declaration).filter(
    ({ record, intent }) =>
      intent !== 'leave' &&
      wanted.some(
        ([key, value]) => fingerprint(record[key as keyof AddOnRecord] ?? {}) !== fingerprint(value),
      ),
  );
}
