import assert from 'node:assert/strict';
import {
  applyNodePool,
  defineRequest,
  getNodePools,
  type NodePoolRequest,
  planNodePool,
} from '@k0sway/ionos';
import type { Case } from './case.js';
import { command } from './command.js';
import { serveCloud } from './servers.js';

const POOLS: Case['input'] = [50, 'pools'];
const PROD = '--k8s-cluster prod --no-wait --k8s-nodepool';
const SHAPE =
  '--datacenter berlin --cpu-family INTEL_SKYLAKE --cores-count 1 --ram-size 2048 --availability-zone AUTO --storage-type HDD --storage-size 100 --node-count 1';

/** Each run asks for another number of nodes. */
function call(work: string, run: (request: NodePoolRequest) => Promise<unknown>): Case {
  return {
    work,
    input: POOLS,
    async prepare(count, scratch) {
      await serveCloud(count, scratch);
      const pool = { k8s_cluster: 'prod', k8s_nodepool: 'pool-0', state: 'update', wait: false };
      let nodes = 2;
      return async () =>
        assert.ok(await run(await defineRequest({ ...pool, node_count: ++nodes }, { env: scratch.env })));
    },
  };
}

export const IONOS: Case[] = [
  command('ionos nodepool get --k8s-cluster prod', POOLS, serveCloud),
  command(`ionos nodepool apply --k8s-cluster prod --no-wait --name new-$N ${SHAPE}`, POOLS, serveCloud),
  command(`ionos nodepool update ${PROD} pool-$N --node-count 3`, POOLS, serveCloud),
  command(`ionos nodepool delete ${PROD} pool-$N --yes`, POOLS, serveCloud),
  call('`getNodePools`', async (request) => (await getNodePools(request)).length),
  call('`planNodePool`', async (request) => (await planNodePool(request)).changed),
  call('`applyNodePool`', async (request) => (await applyNodePool(request)).changed),
];
