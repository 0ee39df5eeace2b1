import { chartsOf } from '../declare/charts.js';
import type { Target } from '../declare/declaration.js';
import { changesVersion, servingControllers } from '../declare/roster.js';
import { changeOf, planChange, planResuming } from './change.js';
import { isOtherChart, planAwaiting, planUninstalling } from './charts.js';
import { soleUndo } from './controllers.js';
import type { Draft } from './draft.js';
import { planStaging } from './staging.js';

/** With no API to ask, the controllers are started together, since one alone could never reach a quorum. */
export function planRevival(draft: Draft): void {
  const { declaration } = draft;
  const controllers = servingControllers(declaration);
  const sole = controllers.length === 1;
  const mayChange = (target: Target): boolean =>
    target.intent === 'keep' && !target.facts.record?.autopilot && (sole || !changesVersion(target));
  const changes = new Map(controllers.filter(mayChange).map((target) => [target, changeOf(draft, target)]));
  const staging = controllers.map((target) => planStaging(draft, target, changes.get(target)));
  const staged = draft.checkpoint('staged', 'Every change is verified', staging);

  const oneAtATime = controllers.every((target) => onlyLocksUsOut(target, declaration.now));
  let previous: string | undefined;
  for (const target of controllers) {
    const change = changes.get(target);
    if (change) {
      const undo = sole ? soleUndo(declaration, target) : 'files';
      previous = planChange(draft, change, undo, { after: oneAtATime ? [staged, previous] : [staged] });
    } else {
      planResuming(draft, target);
    }
  }
  // k0s acts on the charts in its k0s.yaml as it starts, so what that loses takes consent now.
  const after = controllers.map((target) => draft.lastOn(target));
  const changed = declaration.dynamic ? [] : controllers.filter((target) => changes.get(target));
  for (const name of new Set(changed.flatMap(droppedCharts))) planUninstalling(draft, name, { after });
  const replaced = [...new Set(changed.flatMap(replacedCharts))];
  if (replaced.length > 0) planAwaiting(draft, replaced, replaced, { after });

  draft.continues = true;
  draft.notices.push(
    'No API server answers. The rest is planned once one does. If the quorum is lost for good, see `k0sway recover`.',
  );
}

function droppedCharts({ facts, config }: Target): string[] {
  const kept = chartsOf(config).map(({ name }) => name);
  return chartsOf(facts.config).flatMap(({ name }) => (kept.includes(name) ? [] : name));
}

function replacedCharts({ facts, config }: Target): string[] {
  const wanted = chartsOf(config);
  return chartsOf(facts.config)
    .filter(({ name, chartName }) =>
      wanted.some((chart) => chart.name === name && isOtherChart(chart.chartName, chartName)),
    )
    .map(({ name }) => name);
}

/** Where only our own credentials have expired, etcd still has its quorum, and should keep it. */
function onlyLocksUsOut({ facts }: Target, now: Date): boolean {
  const expired = facts.certificates
    .filter(({ expiresAt }) => new Date(expiresAt) < now)
    .map(({ name }) => name);
  return facts.process !== undefined && expired.includes('admin.crt') && !expired.includes('etcd/peer.crt');
}
