import { isController } from '@k0sway/config';
import { behindOnAddOns } from '../compare/add-on-record.js';
import { isStaying, servingControllers } from '../compare/membership.js';
import type { Target } from '../declare/declaration.js';
import { memberOf } from '../declare/endpoints.js';
import { managesK0s } from '../declare/node-paths.js';
import { refusal } from '../errors.js';
import { hasJoined } from '../observe/state.js';
import {
  type Change,
  changeOf,
  planChange,
  planControllerChanges,
  planStaging,
  workerWindow,
} from './changes.js';
import type { After, Draft } from './draft.js';
import { requireQuorum } from './quorum.js';

/** The changes to hosts that are part of the cluster and stay so. */
export class Upkeep {
  readonly #kept: readonly Target[];
  readonly #changes: ReadonlyMap<Target, Change | undefined>;
  readonly #staged: string | undefined;

  /** Everything is on every host, and verified, before anything stops. */
  constructor(private readonly draft: Draft) {
    this.#kept = draft.declaration.targets.filter(
      (target) =>
        isStaying(target) &&
        (hasJoined(target.facts) || !managesK0s(target.host)) &&
        !this.#isOutcast(target),
    );
    this.#changes = new Map(this.#kept.map((target) => [target, changeOf(draft, target)]));
    const staged = this.#kept.map((target) => planStaging(draft, target, this.#changes.get(target)));
    this.#staged = [...this.#changes.values()].some(Boolean)
      ? draft.checkpoint('staged', 'Every change is verified', staged)
      : undefined;
  }

  /** Returns the step after which every controller is up and as declared. */
  planControllers(after: After): string | undefined {
    const controllers = this.#kept.filter(({ host }) => isController(host.role));
    const started = controllers.map((target) => this.#planStart(target, after));
    const changes = controllers.flatMap((target) => this.#changes.get(target) ?? []);
    this.#requireQuorum(changes, controllers);
    const last = planControllerChanges(this.draft, changes, [...after, ...started], this.#staged);
    return last ?? this.draft.checkpoint('controllers-up', 'Every controller is up', [...after, ...started]);
  }

  /** Starts wait for `api`, and changes for `after`, so as not to get ahead of the controllers. Returns their steps. */
  planWorkers(api: After, after: After): string[] {
    const workers = this.#kept.filter(({ host }) => !isController(host.role));
    const stoppedFirst = [...workers].sort(
      (a, b) => Number(a.facts.process !== undefined) - Number(b.facts.process !== undefined),
    );
    const started = this.draft.checkpoint(
      'workers-up',
      'Every worker is up',
      workers.map((target) => this.#planStart(target, api)),
    );
    const changes = stoppedFirst.flatMap((target) => this.#changes.get(target) ?? []);
    const steps = changes.map((change) =>
      planChange(this.draft, change, 'files', {
        after: [...after, started, this.#staged],
        group: workerWindow(this.draft, change.target),
      }),
    );
    return [...(started ? [started] : []), ...steps];
  }

  /** What needs no restart: our own cordons, nodes that are no more, and the records. `addOns` are their steps. */
  planTidying(addOns: After): void {
    const { draft } = this;
    const behind = new Set(behindOnAddOns(draft.declaration));
    for (const { host } of [...behind].filter(({ intent }) => intent === 'install')) {
      draft.add(host.name, { kind: 'record', addOns: true }, recordTitle([]), { after: addOns });
    }
    for (const target of this.#kept.filter(({ intent, aspects }) => intent === 'keep' || aspects.size > 0)) {
      const { name } = target.host;
      const change = this.#changes.get(target);
      const cordon = draft.differencesOf(name, 'cordon');
      if (cordon.length > 0)
        draft.add(name, { kind: 'uncordon' }, 'Lift the cordon of an interrupted run', {
          differences: cordon,
        });
      const node = draft.differencesOf(name, 'node').filter(({ expected }) => expected === null);
      if (node.length > 0)
        draft.add(
          name,
          { kind: 'delete-node', node: target.nodeName, controller: false },
          'Delete its node',
          { differences: node },
        );
      const small = draft.differencesOf(name, 'record', 'enabled', 'token');
      const unrecorded = !change && draft.differencesOf(name, 'file').length > 0;
      if (small.length === 0 && !unrecorded && !behind.has(target)) continue;
      draft.add(
        name,
        { kind: 'record', addOns: behind.has(target) },
        recordTitle(small.map(({ subject }) => subject)),
        {
          after: behind.has(target) ? addOns : [],
          differences: small,
        },
      );
    }
  }

  #planStart(target: Target, after: After): string | undefined {
    const { name } = target.host;
    const differences = this.draft.differencesOf(name, 'service');
    if (differences.length === 0 || this.#changes.get(target)) return undefined;
    const title = target.facts.process ? 'Wait for its API server' : 'Start k0s';
    return this.draft.add(name, { kind: 'start', mode: 'resume' }, title, { after, differences });
  }

  /** A controller that etcd has dropped cannot come back with the data that it has. */
  #isOutcast(target: Target): boolean {
    const { host, facts } = target;
    const members = this.draft.declaration.live?.members;
    if (!members || facts.datastore !== 'etcd' || memberOf(target, members, this.draft.declaration.targets))
      return false;
    if (target.aspects.size === 0) return true;
    const cure = `Remove it with \`k0sway reset --host ${host.name}\`; the next apply then joins it afresh.`;
    throw refusal(
      'not-a-member',
      'has the data of an etcd member, but the cluster no longer lists it.',
      cure,
      host.name,
    );
  }

  #requireQuorum(changes: readonly Change[], kept: readonly Target[]): void {
    const { declaration } = this.draft;
    const cleared = this.draft.steps.filter(({ action }) => action.kind === 'leave-etcd').length;
    const members = (declaration.live?.members?.length ?? 0) - cleared;
    const mended = (target: Target): boolean =>
      kept.includes(target) && (target.aspects.has('service') || this.#changes.get(target) !== undefined);
    const healthy = servingControllers(declaration).filter(
      (target) => target.facts.apiReady || mended(target),
    ).length;
    if (changes.some(({ target }) => target.facts.apiReady)) requireQuorum(members, healthy);
  }
}

function recordTitle(subjects: readonly string[]): string {
  const chores = [
    subjects.includes('enabled') && 'enable the service',
    subjects.includes('token') && 'scrub the join token',
  ];
  return ['Write our record', ...chores].filter(Boolean).join(', ');
}
