import { decodeJoinToken } from '@k0sway/config';
import { fingerprint } from '@k0sway/drift';
import type { Sensitive } from '@k0sway/secrets';
import { isJoinToken } from '../declare/credentials.js';
import type { Declaration, Target } from '../declare/declaration.js';
import type { Step } from './step.js';

/** Covers what the steps act on, and what they read as they run. Secrets count too, so it is never shown in part. */
export function fingerprintOf(
  steps: readonly Step[],
  { cluster, config, stacks, targets }: Declaration,
): string {
  const { name, k0s, objects, options } = cluster;
  const { drain, gates, evictTaint } = options;
  const shared = [
    name,
    config,
    k0s.config,
    joinedCluster(k0s.joinToken),
    drain,
    gates,
    evictTaint,
    objects,
    stacks,
  ];
  return fingerprint([steps, shared, targets.map(hostPart)]);
}

function hostPart({ host, facts, install, binary, files }: Target): unknown[] {
  const { join, controlPlaneUrl } = host.node ?? {};
  return [
    [facts.record?.id, facts.machine.machineId, facts.caCertificate, facts.node.ca, facts.configSha256],
    [host.hooks, host.rootHooks, host.marks, install, binary.sha256, files],
    [controlPlaneUrl, join?.auth === 'cert' ? join : joinedCluster(join?.token)],
  ];
}

/** Tokens are short-lived, so a fresh one for the same cluster leaves a saved plan good. */
function joinedCluster(token: Sensitive | undefined): string[] {
  if (!token || !isJoinToken(token)) return [];
  const { server, caCertificate } = decodeJoinToken(token);
  return [server, caCertificate];
}
