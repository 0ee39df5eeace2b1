import { fingerprint, snapshot } from '@k0sway/drift';
import type { Declaration, Target } from '../declare/declaration.js';
import { clusterWidePart } from '../declare/k0s-config.js';
import { futureControllers } from '../declare/roster.js';
import { objectKey } from '../kube/identity.js';
import type { HostRecord } from '../observe/record.js';
import { chartSnapshot } from './charts.js';

type AddOnRecord = Pick<HostRecord, 'charts' | 'dynamicConfig' | 'objects'>;

/** What each controller's record says of the cluster as a whole, once the add-ons in scope are as declared. */
export function addOnRecord({ charts, dynamic, config, scope, stacks, cluster }: Declaration): AddOnRecord {
  const record: AddOnRecord = {};
  if (charts) record.charts = chartSnapshot(charts);
  if (charts && dynamic && scope !== 'helm') record.dynamicConfig = snapshot(clusterWidePart(config));
  if (stacks) {
    record.objects = Object.fromEntries(
      cluster.objects.map((object) => [objectKey(object), fingerprint(object.body)]),
    );
  }
  return record;
}

/** The controllers whose record says otherwise. */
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
