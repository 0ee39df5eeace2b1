import type { Cluster, Host } from '@k0sway/config';
import type { MaybeSensitive } from '@k0sway/secrets';
import type { CommandResult } from '@k0sway/transport';
import type { Machine } from '../observe/facts.js';
import type { HostState } from '../observe/state.js';
import type { Plan } from '../plan/step.js';

/** A check's findings. It may return nothing when it has none. */
export type Findings<T> = readonly T[] | undefined | Promise<readonly T[] | undefined>;

/** Checks of your own. One that throws fails the operation, and is never taken for a pass. */
export interface Extension {
  /** Shown with whatever it reports. */
  name: string;
  /** Runs in `preflight`, and before a plan that has steps. An objection refuses the plan. */
  preflight?(inspection: Inspection): Findings<Objection>;
  /** Runs in `drift`. `apply` does not repair what it finds. */
  drift?(inspection: Inspection): Findings<Deviation>;
  /** Sees each plan that has steps, before any of them runs. An objection vetoes it. */
  reviewPlan?(plan: Plan, inspection: Inspection): Findings<Objection>;
}

export interface Inspection {
  cluster: Cluster;
  /** The selected hosts that answered. */
  hosts: readonly InspectedHost[];
  signal: AbortSignal;
  /** Tells the operator something, with secrets hidden. */
  notice: (message: string) => void;
}

export interface InspectedHost {
  name: string;
  /** Its entry in the file. */
  declared: Host;
  state: HostState;
  /** Of the k0s that is installed. */
  version?: string;
  machine: Machine;
  /** Runs POSIX shell text as root, whatever its exit code. Pass values as variables, so that they stay data. */
  run: (script: string, variables?: Readonly<Record<string, MaybeSensitive>>) => Promise<CommandResult>;
}

export interface Objection {
  host?: string;
  message: string;
  /** What the operator can do about it. */
  cure?: string;
}

export interface Deviation {
  host?: string;
  /** What was compared, such as a file or a package. */
  key: string;
  expected: unknown;
  actual: unknown;
}
