import { isController } from '@k0sway/config';
import { behindOnAddOns } from '../compare/add-on-record.js';
import type { ClusterDifference } from '../compare/difference.js';
import type { Declaration, Target } from '../declare/declaration.js';
import { directServer } from '../declare/endpoints.js';
import { managesK0s } from '../declare/intent.js';
import { memberOf } from '../declare/members.js';
import { changesVersion, isStaying, servingControllers } from '../declare/roster.js';
import { refusal } from '../errors.js';
import { hasJoined } from '../observe/state.js';
import { type Change, changeOf, planChange, planResuming, splitChange } from './change.js';
import { type Handover, planControllerChanges } from './controllers.js';
import type { After, Draft } from './draft.js';
import { portPioneer } from './port-change.js';
import { requireQuorum, voters } from './quorum.js';
import { planStaging } from './staging.js';
import type { Action } from './step.js';
import { planProfiles, startsAheadOfProfiles } from './worker-profiles.js';
import { workerWindow } from './workers.js';
import { planDroppedFiles } from './dropped-files.js';

/** The changes to hosts that are part of the cluster and stay so. */
export class Upkeep {
  readonly #kept: readonly Target[];
  readonly #changes: ReadonlyMap<Target, Change | undefined>;
  /** What is left of the changes of workers that have moved ahead of them. */
  readonly #rests = new Map<Target, Change | undefined>();
  readonly #staged: string | undefined;

  /** Everything is on every host, and verified, before anything stops. */
  constructor(private readonly draft: Draft) {
    const kept = draft.declaration.targets.filter((target) => isKept(target, draft.declaration));
    // A worker that outlived its controllers is upgraded once the API is back to drain it.
    this.#kept = kept.filter((target) => !(draft.options.restoring && changesVersion(target)));
    draft.continues ||= this.#kept.length < kept.length;
    this.#changes = new Map(this.#kept.map((target) => [target, changeOf(draft, target)]));
    const staged = this.#kept.map((target) => planStaging(draft, target, this.#changes.get(target)));
    const stops = this.#changesOf(this.#kept).length > 0;
    this.#staged = stops ? draft.checkpoint('staged', 'Every change is verified', staged) : undefined;
  }

  /** Returns the step after which every controller is up and as declared, and hands out the file's worker profiles. */
  planControllers(after: After): string | undefined {
    const { draft } = this;
    const controllers = this.#kept.filter(({ host }) => isController(host.role));
    const up = [...after, ...this.#planStarts(controllers, after)];
    const changes = this.#changesOf(controllers);
    if (changes.some(({ target }) => target.facts.apiReady)) this.#requireQuorum(controllers);
    const early = startsAheadOfProfiles(draft);
    const parts = changes.map((change) =>
      early && change.swap.profile ? splitChange(change, 'profile') : { part: undefined, rest: change },
    );
    const first = parts.flatMap(({ rest }) => rest ?? []);
    const changed =
      planControllerChanges(draft, first, up, this.#staged, this.#handover()) ??
      draft.checkpoint('controllers-up', 'Every controller is up', up);
    const published = planProfiles(draft, [changed]) ?? changed;
    const late = parts.flatMap(({ part }) => part ?? []);
    return planControllerChanges(draft, late, [published], this.#staged) ?? published;
  }

  #handover(): Handover | undefined {
    const { draft } = this;
    const workers = this.#changesOf(this.#kept.filter(({ host }) => !isController(host.role)));
    const to = portPioneer(draft, workers);
    const plan = (after: After): string | undefined => {
      const moving = workers.filter(({ swap }) => to && swap.server === directServer(to));
      const moved = moving.map((change) => {
        const { part, rest } = splitChange(change, 'server');
        this.#rests.set(change.target, rest);
        return planChange(draft, part, 'files', { after, group: workerWindow(draft, change.target) });
      });
      return draft.checkpoint('workers-moved', 'Every worker follows the new port', moved);
    };
    return to && { to, plan };
  }

  /** Starts wait for `api`, and changes for `after`, so as not to get ahead of the controllers. Returns their steps. */
  planWorkers(api: After, after: After): After {
    const { draft } = this;
    const workers = this.#kept.filter(({ host }) => !isController(host.role));
    const started = draft.checkpoint('workers-up', 'Every worker is up', this.#planStarts(workers, api));
    const stopped = workers.filter(({ facts }) => !facts.process);
    const running = workers.filter(({ facts }) => facts.process);
    const changed = this.#changesOf([...stopped, ...running]).map((change) =>
      planChange(draft, change, 'files', {
        after: [...after, started, this.#staged],
        group: workerWindow(draft, change.target),
      }),
    );
    return [started, ...changed];
  }

  /** What needs no restart: our own cordons, nodes that are no more, and the records. `addOns` are their steps. */
  planTidying(addOns: After): void {
    const { draft } = this;
    const behind = new Set(draft.options.restoring ? [] : behindOnAddOns(draft.declaration));
    for (const target of behind) {
      if (target.intent === 'install') planRecord(draft, target, [], addOns);
    }
    for (const target of this.#kept) {
      if (target.intent !== 'keep' && target.aspects.size === 0) continue;
      const { name } = target.host;
      planNodeTidying(draft, target);
      planDroppedFiles(draft, target, addOns);
      const chores = draft.differencesOf(name, 'record', 'enabled', 'token', 'exposed-secret');
      // A change writes the record itself.
      const placedUnrecorded = !this.#changes.get(target) && draft.differencesOf(name, 'file').length > 0;
      if (behind.has(target)) planRecord(draft, target, chores, addOns);
      else if (chores.length > 0 || placedUnrecorded) planRecord(draft, target, chores);
    }
  }

  #changesOf(targets: readonly Target[]): Change[] {
    return targets.flatMap(
      (target) => (this.#rests.has(target) ? this.#rests : this.#changes).get(target) ?? [],
    );
  }

  /** A host with a change is started by that. */
  #planStarts(targets: readonly Target[], after: After): string[] {
    return targets
      .filter((target) => this.draft.differencesOf(target.host.name, 'service').length > 0)
      .filter((target) => !this.#changes.get(target))
      .map((target) => planResuming(this.draft, target, after));
  }

  /** Counts the members as they will be when the first healthy one stops. */
  #requireQuorum(kept: readonly Target[]): void {
    const { declaration } = this.draft;
    const leaving = this.draft.steps.flatMap(({ action }) =>
      action.kind === 'leave-etcd' ? action.address : [],
    );
    const members = voters(declaration.live?.members?.filter(({ address }) => !leaving.includes(address)));
    const mended = kept.filter((target) => target.aspects.has('service') || this.#changes.get(target));
    const healthy = servingControllers(declaration).filter(
      (target) => target.facts.apiReady || mended.includes(target),
    );
    requireQuorum(members, healthy.length);
  }
}

function isKept(target: Target, { live, targets }: Declaration): boolean {
  const { host, facts, aspects } = target;
  if (!isStaying(target) || (!hasJoined(facts) && managesK0s(host))) return false;
  const dropped = facts.datastore === 'etcd' && live?.members && !memberOf(target, live.members, targets);
  if (!dropped) return true;
  if (aspects.size === 0) return false;
  // A controller that etcd has dropped cannot come back with the data that it has.
  const message = 'has the data of an etcd member, but the cluster no longer lists it.';
  const cure = `Remove it with \`k0sway reset --host ${host.name}\`; the next apply then joins it afresh.`;
  throw refusal('not-a-member', message, cure, host.name);
}

function planNodeTidying(draft: Draft, { host: { name }, nodeName }: Target): void {
  const cordon = draft.differencesOf(name, 'cordon');
  if (cordon.length > 0) {
    draft.add(name, { kind: 'uncordon' }, 'Lift the cordon of an interrupted run', { differences: cordon });
  }
  const unwanted = draft.differencesOf(name, 'node').filter(({ expected }) => expected === null);
  if (unwanted.length > 0) {
    const action: Action = { kind: 'delete-node', node: nodeName, controller: false };
    draft.add(name, action, 'Delete its node', { differences: unwanted });
  }
}

/** With `addOns` it waits for those steps, and records what they did. */
function planRecord(
  draft: Draft,
  { host }: Target,
  differences: readonly ClusterDifference[],
  addOns?: After,
): void {
  const chores = ['Write our record'];
  if (differences.some(({ subject }) => subject === 'enabled')) chores.push('enable the service');
  if (differences.some(({ subject }) => subject === 'token')) chores.push('scrub the join token');
  if (differences.some(({ subject }) => subject === 'exposed-secret'))
    chores.push('hide its secrets from other users');
  const action: Action = { kind: 'record', addOns: addOns !== undefined };
  draft.add(host.name, action, chores.join(', '), { after: addOns, differences });
}
