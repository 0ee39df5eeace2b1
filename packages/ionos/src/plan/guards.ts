import { type NodePool, titleOf } from '../pool.js';
import { addressShortage } from '../request/rules.js';
import { refuse } from './lookup.js';
import { type Change, isOlder, type Wanted } from './properties.js';

export function guardUpdate(pool: NodePool, target: Wanted): void {
  const running = pool.properties.k8s_version;
  if (running && target.k8s_version && isOlder(target.k8s_version, running)) {
    throw refuse(
      'ionos-downgrade',
      `${titleOf(pool)} runs Kubernetes ${running}, and cannot go back to ${target.k8s_version}.`,
      'Raise k8s_version, or leave it out.',
    );
  }
  guardAddressCount(target);
}

export function guardCreation(target: Wanted, pools: readonly NodePool[]): void {
  if (target.node_count === undefined) {
    throw refuse('ionos-count-missing', 'A new pool needs a size.', 'Give node_count or auto_scaling.');
  }
  guardAddressCount(target);
  for (const pool of pools.filter(({ metadata }) => metadata.state !== 'TERMINATED')) {
    const held = pool.properties.public_ips?.filter((address) => target.public_ips?.includes(address));
    if (!held?.length) continue;
    throw refuse(
      'ionos-addresses-held',
      `The new pool needs public addresses that ${titleOf(pool)} holds: ${held.join(', ')}.`,
      'Give other public_ips, or [] for none, or delete that pool first.',
    );
  }
}

export function guardReplacement(
  pool: NodePool,
  wanted: Wanted,
  changes: Change[],
  isAllowed: boolean,
): void {
  const fields = changes.filter(({ immutable }) => immutable).map(({ field }) => field);
  if (!isAllowed) {
    throw refuse(
      'ionos-replace-not-allowed',
      `Only a new pool can change ${fields.join(', ')} of ${titleOf(pool)}.`,
      'Set allow_replace, or pass --allow-replace, to build a new pool and then delete this one.',
    );
  }
  if (fields.includes('datacenter_id') && pool.properties.lans?.length && !wanted.lans) {
    throw refuse(
      'ionos-lans-needed',
      `The LANs of ${titleOf(pool)} belong to its present data center.`,
      'Give the lans of the new data center, or [] for none.',
    );
  }
}

export function guardName(name: string | undefined, others: readonly NodePool[]): void {
  const holder = others.find(({ properties }) => properties.name === name);
  if (!holder) return;
  throw refuse(
    'ionos-name-taken',
    `Another pool has that name: ${titleOf(holder)}.`,
    'Choose another name. If a replacement was cut short, delete by id the pool that you do not want.',
  );
}

function guardAddressCount(target: Wanted): void {
  const shortage = addressShortage(target);
  if (shortage)
    throw refuse('ionos-too-few-addresses', `${shortage}.`, 'Reserve more addresses, and list them all.');
}
