import type { Target } from './declaration.js';

/** The name by which the host's Autopilot takes orders, whatever its node is called. */
export function autopilotName({ facts }: Target): string {
  const { environment } = facts.process ?? facts.unit ?? {};
  return (environment?.AUTOPILOT_HOSTNAME?.reveal() || facts.machine.hostname).trim().toLowerCase();
}
