import type { ClusterDifference, Subject } from '../compare/difference.js';
import type { Declaration, Target } from '../declare/declaration.js';
import type { KubeNode } from '../kube/objects.js';
import { nodesByName } from '../observe/cluster.js';
import type { PlanOptions } from './options.js';
import type { Action, Step } from './step.js';

/** Ids of steps to wait for. One that is absent stands for a step that was not needed. */
export type After = readonly (string | undefined)[];

/** When a step may start. */
export type Placing = Pick<NewStep, 'after' | 'group' | 'guards'>;

type NewStep = Partial<Omit<Step, 'after' | 'host' | 'action' | 'title'>> & {
  after?: After;
  /** Tells two steps of one kind on one host apart. */
  name?: string;
  /** It runs beside its host's other steps, and not in line with them. */
  beside?: boolean;
};

/** A plan in the making. A host's steps run in the order in which they are added. */
export class Draft {
  readonly steps: Step[] = [];
  readonly notices: string[] = [];
  readonly capacity: Record<string, number> = {};
  readonly announced = { hosts: [] as string[], addOns: [] as string[] };
  continues = false;
  endsCluster = false;
  /** The cluster's nodes, by name. */
  readonly nodes: ReadonlyMap<string, KubeNode>;
  readonly #lastOnHost = new Map<string, string>();
  readonly #byHost: ReadonlyMap<string | undefined, ClusterDifference[]>;

  constructor(
    readonly declaration: Declaration,
    readonly differences: readonly ClusterDifference[],
    readonly options: PlanOptions,
  ) {
    this.nodes = nodesByName(declaration.live);
    this.#byHost = Map.groupBy(differences, ({ host }) => host);
  }

  /** Returns the step's id. `host` is absent for a step that acts on the cluster. */
  add(
    host: string | undefined,
    action: Action,
    title: string,
    { name, after = [], beside = false, ...rest }: NewStep = {},
  ): string {
    const id = [host, action.kind, name].filter(Boolean).join('/');
    const inLine = host !== undefined && !beside;
    const previous = inLine ? this.#lastOnHost.get(host) : undefined;
    const waits = new Set([previous, ...after].filter((other) => other !== undefined));
    this.steps.push({
      id,
      ...(host && { host }),
      title,
      action,
      harm: 'none',
      differences: [],
      ...rest,
      after: [...waits],
    });
    if (inLine) this.#lastOnHost.set(host, id);
    return id;
  }

  /** One step to wait for in place of many. */
  checkpoint(name: string, title: string, after: After): string | undefined {
    const ids = after.filter((id) => id !== undefined);
    return ids.length > 1 ? this.add(undefined, { kind: 'checkpoint' }, title, { name, after: ids }) : ids[0];
  }

  /** Adds a step for the host's hooks, if it has any for that moment. */
  hook(
    { host }: Target,
    action: 'install' | 'upgrade' | 'reset',
    moment: 'before' | 'after',
    after?: After,
  ): void {
    if (!host.hooks[action]?.[moment]?.length && !host.rootHooks?.[action]?.[moment]?.length) return;
    this.add(host.name, { kind: 'hook', action, moment }, `Run the ${action}.${moment} hooks`, {
      name: `${action}-${moment}`,
      after,
    });
  }

  lastOn({ host }: Target): string | undefined {
    return this.#lastOnHost.get(host.name);
  }

  /** The ids of the steps of one kind so far. */
  idsOf(kind: Action['kind']): string[] {
    return this.steps.filter(({ action }) => action.kind === kind).map(({ id }) => id);
  }

  differencesOf(host: string | undefined, ...subjects: readonly Subject[]): ClusterDifference[] {
    return (this.#byHost.get(host) ?? []).filter(({ subject }) => subjects.includes(subject));
  }
}
