import { fingerprint } from '@k0sway/drift';
import { chartIn } from '../declare/charts.js';
import type { Plan, Step } from '../plan/step.js';

/** These wait, check or take notes, and change nothing that an operator would have to approve. */
const INCIDENTAL: readonly Step['action']['kind'][] = [
  'checkpoint',
  'check-ports',
  'stage',
  'backup',
  'record',
  'revoke-tokens',
  'await-node',
  'await-charts',
  'await-profiles',
];

/** The steps of a later round that the approved plan neither showed nor announced. */
export function unapproved(approved: Plan, later: Plan): Step[] {
  const gist = ({ id, action, harm, differences }: Step): string =>
    fingerprint([id, action, harm, differences]);
  const shown = new Set(approved.steps.map(gist));
  return later.steps.filter(
    (step) =>
      (step.harm !== 'none' || !INCIDENTAL.includes(step.action.kind)) &&
      !shown.has(gist(step)) &&
      !isAnnounced(approved, step),
  );
}

function isAnnounced(
  { announced: { hosts, addOns } }: Plan,
  { host = '', action, harm, differences }: Step,
): boolean {
  if (harm === 'destroys' || harm === 'drain') return false;
  if (hosts.includes(host)) return true;
  if ('stack' in action && addOns.includes(`stack ${action.stack}`)) return true;
  if (action.kind === 'apply-objects' || action.kind === 'apply-chart-inputs')
    return addOns.includes('documents');
  if ('chart' in action) return addOns.includes(`chart ${action.chart}`);
  const isHeldChart = (key = ''): boolean => addOns.includes(`chart ${chartIn(key)}`);
  return (
    differences.length > 0 &&
    differences.every((difference) => hosts.includes(difference.host ?? '') || isHeldChart(difference.key))
  );
}
