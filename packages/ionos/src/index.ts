export type { NodePoolEvent, RunOptions } from './events.js';
export {
  applyNodePool,
  type ApplyOptions,
  getNodePools,
  type NodePoolResult,
  planNodePool,
} from './operations.js';
export type { Change } from './plan/properties.js';
export type { NodePool } from './pool.js';
export {
  type DefineOptions,
  defineRequest,
  type LoadOptions,
  loadRequest,
  type NodePoolRequest,
} from './request/load.js';
