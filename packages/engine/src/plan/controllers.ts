import { isController } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { changesVersion, servingControllers } from '../declare/roster.js';
import { planBackup } from './backup.js';
import { type Change, planChange } from './change.js';
import type { After, Draft } from './draft.js';
import { crossesEtcdMinor, etcdMinorOf, presentEtcdMinor } from './etcd-versions.js';
import type { Guard, Undo } from './step.js';
import { changesMinor } from './versions.js';

/** Workers move to one controller, after its change and before those of the rest. */
export interface Handover {
  to: Target;
  /** Returns the step after which they have. */
  plan: (after: After) => string | undefined;
}

/**
 * Controllers go one at a time, those that are down first. A backup needs them only to be `up`, and so runs
 * while the changes are being `staged`. Returns the last step.
 */
export function planControllerChanges(
  draft: Draft,
  changes: readonly Change[],
  up: After,
  staged: string | undefined,
  handover?: Handover,
): string | undefined {
  if (changes.length === 0) return undefined;
  const { declaration } = draft;
  const serving = servingControllers(declaration);
  const rank = ({ target }: Change): number => Number(target !== handover?.to);
  const ordered = changes.toSorted((a, b) => downFirst(a.target, b.target) || rank(a) - rank(b));
  const targets = ordered.map(({ target }) => target);
  const lastOnOldEtcd = lastToCrossEtcdMinor(targets, serving);
  const undoOf = (target: Target): Undo => {
    if (serving.length === 1) return soleUndo(declaration, target);
    return target === lastOnOldEtcd ? 'while-etcd-unchanged' : 'files';
  };

  let previous = targets.some(changesMinor) ? planBackup(draft, { after: up, beside: true }) : undefined;
  // After an interruption, that controller may have had its change.
  if (handover && !targets.includes(handover.to)) previous = handover.plan([...up, staged, previous]);
  for (const change of ordered) {
    const placing = { after: [...up, staged, previous], guards: controllerGuards(declaration) };
    previous = planChange(draft, change, change.extra ? 'files' : undoOf(change.target), placing);
    if (change.target === handover?.to) previous = handover.plan([previous]);
  }
  if (serving.length <= 2) {
    const few = serving.length === 1 ? 'one controller' : 'two controllers';
    const notice = `With ${few}, the API is away while one restarts.`;
    if (!draft.notices.includes(notice)) draft.notices.push(notice);
  }
  return previous;
}

export function downFirst(a: Target, b: Target): number {
  return Number(a.facts.apiReady) - Number(b.facts.apiReady);
}

/** etcd raises its cluster version once no member is left on the old minor. */
function lastToCrossEtcdMinor(changing: readonly Target[], serving: readonly Target[]): Target | undefined {
  const crossing = changing.filter(crossesEtcdMinor);
  const last = crossing.at(-1);
  const staysBehind = (target: Target): boolean =>
    last !== undefined &&
    !crossing.includes(target) &&
    target.facts.etcdVersion !== undefined &&
    presentEtcdMinor(target) < etcdMinorOf(last.binary.version);
  return serving.some(staysBehind) ? undefined : last;
}

export function controllerGuards({ live, charts }: Declaration): Guard[] {
  return live?.charts.length || charts?.length ? ['helm-idle', 'quorum'] : ['quorum'];
}

/** Only a member with no peers may have its data rewound. */
export function soleUndo({ live, skipped }: Declaration, target: Target): Undo {
  const alone = (live?.members?.length ?? 1) === 1 && !skipped.some(({ host }) => isController(host.role));
  return alone && changesVersion(target) && target.facts.datastore ? 'datastore' : 'files';
}
