import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { applyNodePool, type ApplyOptions, defineRequest } from '../../src/index.js';
import type { Cloud } from './cloud.js';

/** Parameters that match the pool of `cloud.add()`. */
export const WEB = {
  k8s_cluster: 'prod',
  name: 'web',
  datacenter: 'berlin',
  node_count: 2,
  cpu_family: 'INTEL_SKYLAKE',
  cores_count: 1,
  ram_size: 2048,
  storage_type: 'HDD',
  storage_size: 100,
};

export const UPDATE = { k8s_cluster: 'prod', k8s_nodepool: 'web', state: 'update' };
export const DELETE = { ...UPDATE, state: 'absent' };

export async function apply(cloud: Cloud, parameters: object, options: ApplyOptions = {}) {
  return applyNodePool(await defineRequest(parameters, { env: cloud.env }), { pollMs: 1, ...options });
}

export function folderWith(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'k0sway-ionos-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}
