import type { Derived, Install, Role } from '@k0sway/config';
import type { Snapshot } from '@k0sway/drift';
import { refusal } from '../errors.js';

export const RECORD_FORMAT = 1;
export const RECORD_PATH = '/var/lib/k0sway/record.json';

/** What a worker takes from k0s's configuration as it starts. */
export interface WorkerSettings {
  /** The balancer's URL, or else the port of the controllers. */
  endpoint?: string;
  /** Absent while the file states no configuration. */
  profiles?: Snapshot;
  /** A restart for a new profile has not ended well. No rollback brings the old one back, so it may run either. */
  inDoubt?: true;
}

/** What we put on a host, kept on that host. It holds digests in place of values, and so no secret. */
export interface HostRecord {
  format: typeof RECORD_FORMAT;
  id: string;
  /** The cluster's name, and the host's where the file gives it one. The first release wrote neither. */
  cluster?: string;
  host?: string;
  phase: 'installing' | 'installed' | 'resetting';
  role: Role;
  nodeName: string;
  paths: Install['paths'];
  derived: Derived;
  /** `owned`: reset may remove it. */
  binary?: { sha256: string; version: string; owned: boolean };
  flags?: Snapshot;
  environment?: Snapshot;
  config?: Snapshot;
  dynamicConfig?: Snapshot;
  files?: Readonly<Record<string, Snapshot>>;
  /** Files that were not there before we placed them. */
  created?: readonly string[];
  /** Files that stand for a `node` block or a backup schedule. */
  managed?: readonly string[];
  podSubnet?: string;
  /** Those with which we last started its kubelet. */
  workerSettings?: WorkerSettings;
  /** On a controller: those that we first found in force. They stand for any worker that has none of its own. */
  firstWorkerSettings?: WorkerSettings;
  /** An upgrade has been handed to Autopilot, and not yet seen to end. */
  autopilot?: boolean;
  /** Raised by each `recover`. */
  generation?: number;
  stacks?: Readonly<Record<string, Snapshot>>;
  /** The kinds of object in those stacks, which the probe lists. */
  stackKinds?: readonly string[];
  /** The cluster's objects and charts as last applied, each under its own name. */
  objects?: Snapshot;
  charts?: Snapshot;
}

/** One line with `sha256` just before `version`: the probe looks for that without parsing. */
export function recordText(record: HostRecord): string {
  const { binary } = record;
  const ordered = binary && { sha256: binary.sha256, version: binary.version, owned: binary.owned };
  return `${JSON.stringify({ ...record, binary: ordered })}\n`;
}

/** A damaged record counts as none, and is written again from what the host shows. */
export function parseRecord(text: string | undefined, host: string): HostRecord | undefined {
  let record: Partial<Omit<HostRecord, 'format'>> & { format?: number };
  try {
    record = { ...(JSON.parse(text ?? '{}') as object) };
  } catch {
    return undefined;
  }
  if (record.format !== undefined && record.format > RECORD_FORMAT) {
    throw refusal('record-too-new', `a newer k0sway wrote ${RECORD_PATH}.`, 'Upgrade k0sway.', host);
  }
  return record.format === RECORD_FORMAT && record.paths && record.derived
    ? (record as HostRecord)
    : undefined;
}
