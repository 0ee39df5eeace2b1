import { isController, runsPods } from '@k0sway/config';
import { K0swayError } from '@k0sway/secrets';
import type { Target } from '../declare/declaration.js';
import { linesOf, type Sections } from '../host/sections.js';
import type { Variables } from '../host/variables.js';
import { isReady } from '../kube/objects.js';
import type { Run } from './context.js';

/** A controller starts its other components after its API server, and one of those may yet end it. */
const SETTLE_SECONDS = { controller: 1, worker: 0.5 };
const LOG_LINES = 8;

/** What the host is to see of itself before a start counts. A node must be Ready only if it was before. */
export function healthVariables(run: Run, target: Target, start: 'first' | 'again' | 'rebooted'): Variables {
  const { host, install } = target;
  const node = run.observedNode(target);
  const kubelet = !isController(host.role) || (node !== undefined && runsPods(host.role));
  const checks = [
    isController(host.role) && 'api',
    start === 'first' && !isController(host.role) && 'joined',
    start === 'again' && kubelet && 'kubelet',
    start === 'rebooted' && kubelet && 'booted',
    start !== 'first' && kubelet && isReady(node) && 'ready',
  ];
  return {
    CHECKS: checks.filter(Boolean).join(' '),
    SETTLE: start === 'first' ? 0 : SETTLE_SECONDS[install.command],
    TIMEOUT: Math.ceil(run.session.cluster.options.startTimeoutMs / 1000),
  };
}

/** `lead` says what came of it; the host's report gives the cause. */
export function unhealthy(
  code: string,
  { host, install }: Target,
  lead: string,
  sections: Sections,
): K0swayError {
  const lines = [...linesOf(sections.get('errors')).slice(-LOG_LINES), ...tellingLines(sections.get('log'))];
  const message = [
    `${host.name}: ${lead}: ${sections.get('problem')}.`,
    ...lines.map((line) => `  ${line.slice(0, 400)}`),
  ];
  return new K0swayError(code, message.join('\n'), {
    host: host.name,
    hint: `The log of ${install.service} on the host has the rest. Remove the cause and run the command again.`,
  });
}

/** k0s logs a great deal. Its last errors say more than its last lines. */
function tellingLines(log: string | undefined): string[] {
  const lines = linesOf(log);
  const errors = lines.filter((line) =>
    /(^|msg=")Error|level=(error|fatal)|\\"level\\":\\"(fatal|panic)|Failed with result/.test(line),
  );
  return (errors.length > 0 ? errors : lines).slice(-LOG_LINES);
}
