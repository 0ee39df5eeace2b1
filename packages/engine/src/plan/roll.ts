import { isController } from '@k0sway/config';
import type { Declaration, Target } from '../declare/declaration.js';
import { servingControllers } from '../declare/roster.js';
import { sha256 } from '../digest.js';
import { refusal } from '../errors.js';
import type { HostFacts } from '../observe/facts.js';
import { currentVersion } from '../observe/state.js';
import { harmOfStopping } from './change.js';
import { controllerGuards } from './controllers.js';
import type { Draft, Placing } from './draft.js';
import type { Roll } from './options.js';
import { requireQuorum, voters } from './quorum.js';
import type { Action, RollAction } from './step.js';
import { canDrain, workerWindow } from './workers.js';

/** A week and a day, so that a roll that a maintenance window cut short goes on in the next. */
const ROLL_STAYS_OPEN_MS = 8 * 86_400_000;

/** One host's turn, and how far an interrupted run brought it. */
interface Turn {
  target: Target;
  progress: RollAction['progress'];
}

/** Differs once the host has been through its restart or reboot. */
export function lifeOf({ machine, process }: HostFacts, reboot: boolean): string {
  return reboot ? `${machine.bootId}` : `${machine.bootId}/${process?.pid}`;
}

/** Each host notes how far it has come in which roll, so that an interrupted one does no host twice. */
export function planRoll(draft: Draft, wanted: Roll): void {
  if (draft.options.rollClosed) return;
  const { declaration } = draft;
  const roll = { ...wanted, id: openRollId(declaration.targets, wanted) ?? wanted.id };
  if (roll.id !== wanted.id) {
    draft.notices.push(`Carrying on with the roll that began at ${new Date(Number(roll.id)).toISOString()}.`);
  }

  const selected = declaration.targets.filter(({ intent }) => intent === 'keep');
  const turns = selected.flatMap((target) => turnOf(target, roll) ?? []);
  for (const { target } of turns) requireSameBinary(target);
  turns.sort((a, b) => urgency(a) - urgency(b));
  const controllers = turns.filter(({ target }) => isController(target.host.role));
  const workers = turns.filter(({ target }) => !isController(target.host.role));
  if (controllers.length > 0) requireRollQuorum(declaration, controllers);

  let previous: string | undefined;
  for (const turn of controllers) {
    const guards = turn.progress === 'cycled' ? [] : controllerGuards(declaration);
    previous = planTurn(draft, roll, turn, { after: [previous], guards });
  }
  const rolled = workers.map((turn) =>
    planTurn(draft, roll, turn, { after: [previous], group: workerWindow(draft, turn.target) }),
  );

  // One closed mark closes the roll on every host.
  const after = [draft.checkpoint('rolled', 'Every host is done', [previous, ...rolled])];
  for (const { host } of selected) {
    draft.add(host.name, { kind: 'close-roll', mark: markOf(roll) }, 'Note that the roll is over', { after });
  }
}

/** A roll carries on only one that was to do the same. */
function purposeOf({ reboot, command = '' }: Roll): string {
  return `${reboot ? 'reboot' : 'restart'}-${sha256(command).slice(0, 8)}`;
}

function markOf(roll: Roll): string {
  return `${roll.id} ${purposeOf(roll)}`;
}

/** The id of a recent roll that was never closed. */
function openRollId(targets: readonly Target[], wanted: Roll): string | undefined {
  const purpose = purposeOf(wanted);
  const marks = targets.flatMap(({ facts }) => (facts.roll?.purpose === purpose ? [facts.roll] : []));
  const closed = new Set(marks.filter(({ progress }) => progress === 'closed').map(({ id }) => id));
  return marks.find(({ id }) => !closed.has(id) && Number(wanted.id) - Number(id) < ROLL_STAYS_OPEN_MS)?.id;
}

/** Absent when the host has had its turn. */
function turnOf(target: Target, { id, reboot }: Roll): Turn | undefined {
  const { facts } = target;
  if (facts.roll?.id !== id) return { target, progress: 'none' };
  if (facts.roll.progress === 'done') return undefined;
  return { target, progress: facts.roll.progress === lifeOf(facts, reboot) ? 'patched' : 'cycled' };
}

/** Those that are on their way back go first, and then those that are down. */
function urgency({ target, progress }: Turn): number {
  if (progress === 'cycled') return 0;
  return target.facts.apiReady ? 2 : 1;
}

function planTurn(draft: Draft, roll: Roll, { target, progress }: Turn, placing: Placing): string {
  const { reboot, ifRequired = false } = roll;
  const returning = progress === 'cycled';
  const drain = !returning && canDrain(draft, target);
  const action: Action = { kind: 'roll', mark: markOf(roll), reboot, ifRequired, progress, drain };
  const title = returning ? 'Wait for it to come back' : describeRoll(roll);
  const harm = returning ? 'none' : harmOfStopping(drain);
  return draft.add(target.host.name, action, title, { ...placing, harm });
}

function describeRoll({ reboot, command, ifRequired }: Roll): string {
  if (!reboot) return 'Restart k0s';
  const work = command ? 'Patch and reboot' : 'Reboot';
  return ifRequired ? `${work} if required` : work;
}

/** One that is down counts as healthy when it is in the roll, as its turn comes first. */
function requireRollQuorum(declaration: Declaration, turns: readonly Turn[]): void {
  const rolled = turns.map(({ target }) => target);
  const healthy = servingControllers(declaration).filter(
    (target) => target.facts.apiReady || rolled.includes(target),
  );
  requireQuorum(voters(declaration.live?.members), healthy.length);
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
