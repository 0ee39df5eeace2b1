import { type Block, type Table, toned } from '@k0sway/plugin-kit';
import type { Change, NodePool, NodePoolResult } from '../index.js';

const DONE = {
  none: 'Nothing to change.',
  create: 'Created.',
  update: 'Updated.',
  replace: 'Replaced.',
  delete: 'IONOS accepted the deletion.',
};

export function planView({ action, nodepool, changes }: NodePoolResult): Block[] {
  const pool = `${nodepool?.properties.name} (${nodepool?.id})`;
  const heading = {
    none: 'Nothing to change.',
    create: 'Create a node pool:',
    update: `Update ${pool}:`,
    replace: `Replace ${pool}. It is deleted, with its nodes, once the new pool is active:`,
    delete: `Delete ${pool}, with its nodes.`,
  }[action];
  const lineOf = ({ field, from, to, immutable }: Change): Block =>
    action === 'create'
      ? [toned('green', '  + '), `${field}: ${show(to)}`]
      : [
          toned('yellow', '  ~ '),
          `${field}: ${show(from)} -> ${show(to)}`,
          toned('red', immutable ? ' (immutable)' : ''),
        ];
  return [toned('bold', heading), ...changes.map(lineOf)];
}

export function resultView({ action, nodepool }: NodePoolResult): Block[] {
  return [DONE[action], ...(nodepool ? [poolsView([nodepool])] : [])];
}

export function poolsView(pools: readonly NodePool[]): Table {
  return {
    head: ['name', 'state', 'nodes', 'autoscaling', 'version', 'cores', 'ram', 'storage', 'id'],
    rows: pools.map(({ id, metadata: { state }, properties: pool }) => [
      pool.name,
      toned(state === 'ACTIVE' ? 'green' : 'yellow', state),
      String(pool.node_count),
      pool.auto_scaling?.max_node_count
        ? `${pool.auto_scaling.min_node_count}-${pool.auto_scaling.max_node_count}`
        : 'off',
      pool.k8s_version ?? '-',
      String(pool.cores_count),
      `${pool.ram_size}MB`,
      `${pool.storage_size}GB/${pool.storage_type}`,
      id,
    ]),
  };
}

function show(value: unknown): string {
  if (value === null) return 'none';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
