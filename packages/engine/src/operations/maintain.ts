import type { Cluster } from '@k0sway/config';
import { usageError } from '../errors.js';
import { hostNamed } from '../host/select.js';
import type { ConsentOptions } from '../loop/consent.js';
import { converge } from '../loop/converge.js';
import type { RunReport } from '../loop/outcome.js';
import type { SurveyOptions } from '../loop/survey.js';
import type { Roll } from '../plan/options.js';
import { type EngineOptions, withSession } from '../session.js';

export interface RollOptions extends EngineOptions, SurveyOptions, Pick<ConsentOptions, 'confirm'> {
  /** Go ahead outside the maintenance window. */
  ignoreWindow?: boolean;
}

export interface RebootOptions extends RollOptions {
  /** Run as root on each drained host, before its reboot. */
  command?: string;
  /** Pass over hosts that ask for no reboot. */
  ifRequired?: boolean;
}

export interface RecoverOptions extends EngineOptions, Pick<ConsentOptions, 'confirm' | 'allowDestructive'> {
  /** The surviving controller whose data the cluster goes on with. */
  from: string;
}

/** Destructive. Restarts k0s host by host, under the rules of an upgrade. */
export function restart(cluster: Cluster, options: RollOptions = {}): Promise<RunReport> {
  return rollThrough(cluster, options, { reboot: false });
}

/** Destructive. Reboots host by host, under the rules of an upgrade. */
export function reboot(cluster: Cluster, options: RebootOptions = {}): Promise<RunReport> {
  return rollThrough(cluster, options, {
    reboot: true,
    command: options.command,
    ifRequired: options.ifRequired,
  });
}

function rollThrough(cluster: Cluster, options: RollOptions, roll: Omit<Roll, 'id'>): Promise<RunReport> {
  return withSession(cluster, options, async (session) => {
    if (roll.command?.trim() === '') throw usageError('The command to run before each reboot is empty.');
    const convergence = {
      ...options,
      scope: 'maintain',
      roll: { ...roll, id: String(Date.now()) },
      patchCommand: roll.command,
    } as const;
    return (await converge(session, convergence)).report;
  });
}

/** Destructive. After a lost quorum, makes one surviving controller the cluster again. `apply` then rejoins the rest. */
export function recover(cluster: Cluster, options: RecoverOptions): Promise<RunReport> {
  return withSession(cluster, options, async (session) => {
    const recoverFrom = hostNamed(cluster.hosts, options.from).name;
    const { report } = await converge(session, {
      ...options,
      scope: 'maintain',
      recoverFrom,
      ignoreWindow: true,
    });
    return report;
  });
}
