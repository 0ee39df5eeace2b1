import { K0swayError } from '@k0sway/secrets';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Declaration, Target } from '../declare/declaration.js';
import { servingControllers } from '../declare/roster.js';
import type { Shell } from '../host/shell.js';
import type { Variables } from '../host/variables.js';
import { type Gateway, KubeApi } from '../kube/api.js';
import type { KubeNode } from '../kube/objects.js';
import { CORDON_ANNOTATION } from '../kube/paths.js';
import { type HostRecord, recordText } from '../observe/record.js';
import { hasJoined } from '../observe/state.js';
import type { Action, Step } from '../plan/step.js';
import type { Session } from '../session.js';
import type { RestoreSource } from './archive.js';
import { JoinTokens } from './join-tokens.js';
import { Swarms } from './swarm.js';

export type StepOf<Kind extends Action['kind']> = Step<Extract<Action, { kind: Kind }>>;

/** What steps need that has no place in a plan. */
export interface RunInputs {
  restoreFrom?: RestoreSource;
  patchCommand?: string;
  ignoreWindow?: boolean;
}

/** What the steps of one plan share while it runs. */
export class Run {
  readonly api: KubeApi;
  readonly tokens: JoinTokens;
  readonly swarms: Swarms;
  readonly uploads: LimitFunction;
  /** Controllers that are part of the cluster at this moment. */
  readonly controllers: Set<Target>;
  /** Known from the start, or once the founder has made it. */
  caCertificate: string | undefined;
  readonly #targets: ReadonlyMap<string, Target>;
  readonly #nodes: ReadonlyMap<string, KubeNode>;
  readonly #records = new Map<Target, HostRecord>();

  constructor(
    readonly session: Session,
    readonly declaration: Declaration,
    readonly inputs: RunInputs,
  ) {
    this.controllers = new Set(servingControllers(declaration));
    this.api = new KubeApi(
      session,
      [...this.controllers].filter(({ facts }) => facts.apiReady).map(gatewayOf),
    );
    this.caCertificate = [...this.controllers][0]?.facts.caCertificate;
    this.tokens = new JoinTokens(this.api, session.redactor);
    this.swarms = new Swarms(session);
    this.uploads = pLimit(session.cluster.options.concurrency.uploads || Infinity);
    this.#targets = new Map(declaration.targets.map((target) => [target.host.name, target]));
    this.#nodes = new Map(declaration.live?.nodes.map((node) => [node.metadata.name, node]));
  }

  get signal(): AbortSignal {
    return this.session.signal;
  }

  target(name: string | undefined): Target {
    const target = this.#targets.get(name ?? '');
    if (!target)
      throw new K0swayError('unknown-host', `The plan names the host ${name}, which the file lacks.`);
    return target;
  }

  shell({ host }: Target): Shell {
    return this.session.shell(host);
  }

  progress(step: Step, message: string): void {
    this.session.emit({ type: 'step-progress', step, message });
  }

  /** Whether an interrupted run left its cordon on the host's node. */
  wasLeftCordoned(target: Target): boolean {
    return this.observedNode(target)?.metadata.annotations?.[CORDON_ANNOTATION] !== undefined;
  }

  /** The host's node as it was when the plan was made. */
  observedNode({ nodeName }: Target): KubeNode | undefined {
    return this.#nodes.get(nodeName);
  }

  recordOf(target: Target): HostRecord {
    return this.#records.get(target) ?? target.record;
  }

  /** The text of the host's record, with a change that later steps on the host will keep. */
  record(target: Target, change: (record: HostRecord) => Partial<HostRecord> = () => ({})): string {
    const current = this.recordOf(target);
    const changed = { ...current, ...change(current) };
    this.#records.set(target, changed);
    return recordText(changed);
  }
}

export function gatewayOf({ host, facts, install }: Target): Gateway {
  return { host, paths: hasJoined(facts) && facts.unit ? facts.paths : install.paths };
}

/** Where k0s is, or is to be, on the host. */
export function installVariables({ install, binary, nodeName }: Target): Variables {
  const { paths, service } = install;
  return {
    SERVICE: service,
    BINARY: paths.binary,
    DATA_DIR: paths.dataDir,
    TOKEN: paths.token,
    VERSION: binary.version,
    SHA256: binary.sha256,
    NODE: nodeName,
  };
}
