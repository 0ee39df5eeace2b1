import { K0swayError } from '@k0sway/secrets';
import { claimPort } from './network.js';
import type { SandboxHost, SandboxState } from './state.js';

const ROLES = {
  controller: { limit: 9, addressesAfter: 10 },
  worker: { limit: 200, addressesAfter: 20 },
};
const MAX_LATENCY_MS = 5000;

export interface Size {
  controllers: number;
  workers: number;
}

export function checkLimits({ controllers, workers, latencyMs = 0 }: Size & { latencyMs?: number }): void {
  checkRange('The number of controllers', controllers, 0, ROLES.controller.limit);
  checkRange('The number of workers', workers, controllers === 0 ? 1 : 0, ROLES.worker.limit);
  checkRange('The latency in milliseconds', latencyMs, 0, MAX_LATENCY_MS);
}

/** Names, addresses and ports for a sandbox of this size. Hosts that it already has keep theirs. */
export function layOutHosts(state: SandboxState, { controllers, workers }: Size): Promise<SandboxHost[]> {
  const taken = new Set(state.hosts.flatMap(({ port, apiPort }) => [port, apiPort ?? port]));
  const layOut = (role: SandboxHost['role'], count: number): Promise<SandboxHost>[] =>
    Array.from({ length: count }, async (_, index) => {
      const name = `${role}-${index + 1}`;
      return (
        state.hosts.find((host) => host.name === name) ?? {
          name,
          role,
          address: `${state.subnet}.${ROLES[role].addressesAfter + index + 1}`,
          port: await claimPort(taken),
          ...(role === 'controller' && { apiPort: await claimPort(taken) }),
        }
      );
    });
  return Promise.all([...layOut('controller', controllers), ...layOut('worker', workers)]);
}

function checkRange(subject: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  const message = `${subject} must be a whole number from ${least} to ${most}, not ${value}`;
  throw new K0swayError('sandbox-out-of-range', message, { kind: 'usage' });
}
