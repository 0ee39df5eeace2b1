import type { ValueMap } from '@k0sway/config';

/** What an archive shows of its cluster. */
export interface BackupFacts {
  /** The id of its CA. */
  cluster: string;
  /** Its k0s.yaml, without the old host's addresses. */
  config?: ValueMap;
  charts: readonly string[];
}

/** A rolling restart or reboot. */
export interface Roll {
  /** When it began, in milliseconds. */
  id: string;
  reboot: boolean;
  command?: string;
  ifRequired?: boolean;
}

export interface PlanOptions {
  /** Hosts whose role may be changed. */
  confirmRoleChange?: readonly string[];
  /** Names that the cluster, or hosts, had before the file gave them others. */
  renamedFrom?: readonly string[];
  /** Allows a lower patch of the same minor. */
  allowDowngrade?: boolean;
  /** The new cluster starts from this backup. */
  restoring?: BackupFacts;
  /** Take disruptive steps outside the maintenance window too. */
  ignoreWindow?: boolean;
  /** Who carries an upgrade out. With `detach`, Autopilot is started and not followed. */
  strategy?: 'ssh' | 'autopilot';
  detach?: boolean;
  /** A rolling restart or reboot, and whether this run has already seen it to its end. */
  roll?: Roll;
  rollClosed?: boolean;
  /** The controller that is to become the whole cluster. */
  recoverFrom?: string;
  /** Hosts that this run has just started, and whose nodes may not have registered yet. */
  justStarted?: ReadonlySet<string>;
}
