import type { Role } from './cluster.js';

export function runsPods(role: Role): boolean {
  return role !== 'controller';
}

export function isController(role: Role): boolean {
  return role !== 'worker';
}
