import { isController } from '@k0sway/config';
import { servingControllers } from '../compare/membership.js';
import type { Target } from '../declare/declaration.js';
import { sha256 } from '../digest.js';
import { refusal } from '../errors.js';
import type { HostFacts } from '../observe/facts.js';
import { currentVersion } from '../observe/state.js';
import { canDrain, controllerGuards, workerWindow } from './changes.js';
import type { Draft } from './draft.js';
import { requireQuorum } from './quorum.js';
import type { RollAction } from './step.js';

/** A week and a day, so that a roll that a maintenance window cut short goes on in the next. */
const ROLL_STAYS_OPEN_MS = 8 * 86_400_000;

export interface Roll {
  /** When it began, in milliseconds. */
  id: string;
  reboot: boolean;
  command?: string;
  ifRequired?: boolean;
}

/** Differs once the host has been through its restart or reboot. */
export function lifeOf({ machine, process }: HostFacts, reboot: boolean): string {
  return reboot ? `${machine.bootId}` : `${machine.bootId}/${process?.pid}`;
}

/** Each host notes how far it has come in which roll, so that an interrupted one does no host twice. */
export function planRoll(draft: Draft, wanted: Roll): void {
  const { targets } = draft.declaration;
  const { reboot, ifRequired = false } = wanted;
  const purpose = `${reboot ? 'reboot' : 'restart'}-${sha256(wanted.command ?? '').slice(0, 8)}`;
  const marks = targets.flatMap(({ facts }) => (facts.roll?.purpose === purpose ? [facts.roll] : []));
  const closed = new Set(marks.filter(({ progress }) => progress === 'closed').map(({ id }) => id));
  const id =
    marks.find((mark) => !closed.has(mark.id) && Number(wanted.id) - Number(mark.id) < ROLL_STAYS_OPEN_MS)
      ?.id ?? wanted.id;
  if (draft.options.rollClosed) return;
  if (id !== wanted.id)
    draft.notices.push(`Carrying on with the roll that began at ${new Date(Number(id)).toISOString()}.`);

  const progressOf = ({ facts }: Target): RollAction['progress'] | 'done' => {
    if (facts.roll?.id !== id) return 'none';
    return facts.roll.progress === 'done'
      ? 'done'
      : facts.roll.progress === lifeOf(facts, reboot)
        ? 'patched'
        : 'cycled';
  };
  const selected = targets.filter(({ intent }) => intent === 'keep');
  const left = selected.filter((target) => progressOf(target) !== 'done');
  left.forEach(requireSameBinary);
  const add = (target: Target, placing: Parameters<Draft['add']>[3]): string => {
    const progress = progressOf(target) as RollAction['progress'];
    const drain = progress !== 'cycled' && canDrain(draft.declaration, target);
    const verb =
      progress === 'cycled'
        ? 'Wait for it to come back'
        : reboot
          ? `${wanted.command ? 'Patch and reboot' : 'Reboot'}${ifRequired ? ' if required' : ''}`
          : 'Restart k0s';
    const harm = progress === 'cycled' ? 'none' : drain ? 'drain' : 'restart';
    return draft.add(
      target.host.name,
      { kind: 'roll', mark: `${id} ${purpose}`, reboot, ifRequired, progress, drain },
      verb,
      { ...placing, harm },
    );
  };

  // Those that are on their way back, or down, go first.
  const urgency = (target: Target): number =>
    progressOf(target) === 'cycled' ? 0 : target.facts.apiReady ? 2 : 1;
  const controllers = left
    .filter(({ host }) => isController(host.role))
    .sort((a, b) => urgency(a) - urgency(b));
  const healthy = servingControllers(draft.declaration).filter(
    (target) => target.facts.apiReady || controllers.includes(target),
  );
  if (controllers.length > 0) requireQuorum(draft.declaration.live?.members?.length ?? 0, healthy.length);
  let previous: string | undefined;
  for (const target of controllers)
    previous = add(target, {
      after: [previous],
      guards: urgency(target) === 0 ? [] : controllerGuards(draft),
    });
  const workers = left
    .filter(({ host }) => !isController(host.role))
    .sort((a, b) => urgency(a) - urgency(b))
    .map((target) => add(target, { after: [previous], group: workerWindow(draft, target) }));

  // One closed mark closes the roll on every host.
  const last = draft.checkpoint('rolled', 'Every host is done', [previous, ...workers]);
  for (const { host } of selected)
    draft.add(host.name, { kind: 'close-roll', mark: `${id} ${purpose}` }, 'Note that the roll is over', {
      after: [last],
    });
}

function requireSameBinary({ host, facts }: Target): void {
  if (facts.binary?.version === currentVersion(facts)) return;
  throw refusal(
    'binary-moved',
    `runs ${currentVersion(facts)}, but would come back with ${facts.binary?.version ?? 'no k0s'}.`,
    'Run `k0sway apply` first.',
    host.name,
  );
}
