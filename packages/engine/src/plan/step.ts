import type { ClusterDifference } from '../compare/difference.js';
import type { Scope } from '../declare/declaration.js';
import type { Problem } from '../errors.js';
import type { Named } from '../kube/identity.js';

/** What a transaction puts in place while k0s is stopped. With nothing, it is a restart. */
export interface Swap {
  binary?: boolean;
  config?: boolean;
  /** The unit and its environment. */
  service?: boolean;
  files?: readonly string[];
  /** Files that the new version must not find. */
  removed?: readonly string[];
  /** The API server that a worker is to follow. */
  server?: string;
  /** The restart takes up the changes to its worker profile. */
  profile?: boolean;
}

/**
 * How a failed transaction is undone. `files`: the previous files go back. `datastore`: and a copy of the
 * datastore, if they need it and the API has not served since. `while-etcd-unchanged`: only while etcd's cluster version has not been raised.
 */
export type Undo = 'files' | 'datastore' | 'while-etcd-unchanged';

export interface ChangeAction {
  kind: 'change';
  swap: Swap;
  undo: Undo;
  drain: boolean;
  /** For a further restart, which leaves the version alone: whether it comes before the host's change or after it. */
  extra?: 'before' | 'after';
}

export interface RollAction {
  kind: 'roll';
  mark: string;
  reboot: boolean;
  ifRequired: boolean;
  /** How far an interrupted run brought the host. */
  progress: 'none' | 'patched' | 'cycled';
  drain: boolean;
}

/** What a step does. `run/run.ts` has the code for each kind. */
export type Action =
  | RollAction
  | { kind: 'close-roll'; mark: string }
  | { kind: 'set-aside'; fence: boolean }
  | { kind: 'recover' }
  | { kind: 'start-autopilot'; workersAtOnce: number }
  | { kind: 'follow-autopilot' }
  | { kind: 'prepare-node'; restart: readonly string[] }
  | { kind: 'unprepare-node'; forget: boolean }
  | { kind: 'mark-nodes'; hosts: readonly string[] }
  | { kind: 'await-node' }
  | { kind: 'checkpoint' }
  | { kind: 'await-transaction' }
  | { kind: 'check-ports'; hosts: readonly string[] }
  | { kind: 'hook'; action: 'install' | 'upgrade' | 'reset'; moment: 'before' | 'after' }
  | { kind: 'stage'; binary: boolean; files: readonly string[] }
  | { kind: 'try-binary' }
  | { kind: 'place-files'; files: readonly string[] }
  | { kind: 'retire-files'; removed: readonly string[]; restored: readonly string[] }
  | { kind: 'prepare' }
  | { kind: 'restore' }
  | { kind: 'free-leases' }
  | { kind: 'start'; mode: 'found' | 'join' | 'resume' }
  | { kind: 'revoke-tokens' }
  | { kind: 'backup' }
  | ChangeAction
  | { kind: 'await-profiles' }
  | { kind: 'uncordon' }
  | { kind: 'record'; addOns: boolean }
  | { kind: 'drain' }
  | { kind: 'leave-etcd'; address: string }
  | { kind: 'delete-node'; node: string; controller: boolean }
  | { kind: 'reset'; rebuilding: boolean }
  | { kind: 'park-objects'; objects: readonly (Named & { toStack: boolean })[] }
  | { kind: 'write-stack'; stack: string; files: readonly string[] }
  | { kind: 'await-stack'; stack: string }
  | { kind: 'release-stack'; stack: string }
  | { kind: 'forget-stack'; stack: string }
  | { kind: 'apply-chart-inputs' }
  /** With `partly`, those that need a kind or a namespace of a chart that is still to come are left for later. */
  | { kind: 'apply-objects'; partly?: boolean }
  | { kind: 'update-dynamic-config' }
  | { kind: 'repair-chart'; chart: string }
  | { kind: 'await-charts'; charts: readonly string[] }
  | { kind: 'remove-chart'; chart: string };

export type Harm = 'none' | 'restart' | 'drain' | 'destroys';

/** Observed again just before the step starts. */
export type Guard = 'quorum' | 'helm-idle';

export interface Step<A extends Action = Action> {
  id: string;
  /** Absent for a step that acts on the cluster. */
  host?: string;
  title: string;
  action: A;
  harm: Harm;
  /** The file, or the command, itself orders what it destroys. */
  ordered?: boolean;
  /** The paths and objects that it deletes. */
  loses?: readonly string[];
  /** Ids of the steps that it waits for. They stand before it in the plan. */
  after: readonly string[];
  /** Only so many of a group's steps run at once. */
  group?: string;
  guards?: readonly Guard[];
  /** It tidies up, and so runs after a failure or an interruption too. */
  always?: boolean;
  /** What it puts right. */
  differences: readonly ClusterDifference[];
}

export interface PlannedHost {
  name: string;
  role: string;
  state: string;
  privateAddresses: readonly string[];
}

/** A plain value, which holds no secret. */
export interface Plan {
  format: 1;
  cluster: string;
  scope: Scope;
  hosts: readonly PlannedHost[];
  steps: readonly Step[];
  /** Steps that wait for a maintenance window. */
  deferred: readonly Step[];
  /** The size of each group. */
  capacity: Readonly<Record<string, number>>;
  notices: readonly string[];
  /** Present when an extension refuses the plan. */
  objections?: readonly Problem[];
  /** More is planned once these steps have run and the hosts have been observed again. */
  continues: boolean;
  /** What those later rounds are announced to do: the hosts to install again, and the add-ons that wait their turn. */
  announced: { hosts: readonly string[]; addOns: readonly string[] };
  /** It removes the cluster as a whole. */
  endsCluster: boolean;
  /** Differs when the file or the hosts have moved. */
  fingerprint: string;
}

export function needsConsent({ harm, ordered }: Step): boolean {
  return harm === 'destroys' && !ordered;
}
