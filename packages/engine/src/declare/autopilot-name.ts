import { parseVersion } from '@k0sway/config';
import { currentVersion } from '../observe/state.js';
import type { Target } from './declaration.js';

/** For each minor, the patch from which a worker goes by its node's name. In later minors it always does. */
const NODE_NAME_SINCE: Readonly<Record<number, number>> = { 34: 12, 35: 9, 36: 5, 37: 1 };
const LAST_WITH_SYSTEM_NAME = 37;

function goesByNodeName({ host, facts }: Target): boolean {
  const { minor = 0, patch = 0 } = parseVersion(currentVersion(facts) ?? '') ?? {};
  const isRecent = minor > LAST_WITH_SYSTEM_NAME || patch >= (NODE_NAME_SINCE[minor] ?? Infinity);
  return host.role === 'worker' && isRecent;
}

/** The name by which the host's running Autopilot takes orders, which need not be its node's. */
export function autopilotName(target: Target): string {
  if (goesByNodeName(target)) return target.nodeName;
  const { process, unit, machine } = target.facts;
  const { environment } = process ?? unit ?? {};
  return (environment?.AUTOPILOT_HOSTNAME?.reveal() || machine.hostname).trim().toLowerCase();
}
