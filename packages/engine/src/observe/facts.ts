import type { Architecture, Firewall, Flags, Host, Role, ValueMap } from '@k0sway/config';
import type { K0swayError, Sensitive } from '@k0sway/secrets';
import type { Init } from '../host/unit.js';
import type { KubeChart, KubeNode, KubeObject, KubePod } from '../kube/objects.js';
import type { Schema } from '../kube/schema.js';
import type { DropInFormat } from './drop-ins.js';
import type { HostRecord } from './record.js';

export interface Machine {
  hostname: string;
  machineId?: string;
  bootId?: string;
  /** As `uname -m` has it. `arch` is absent where k0s has no build for it. */
  hardware: string;
  arch?: Architecture;
  init?: Init;
  /** How far its clock is ahead of ours. */
  clockOffsetMs: number;
  memoryBytes?: number;
  freeDiskBytes?: number;
  cgroups: { version: 1 | 2; controllers: readonly string[] };
  selinuxEnforcing: boolean;
  lacksNameserver?: boolean;
  addresses: readonly { interface: string; address: string }[];
  defaultInterface?: string;
  /** Known only while k0s is not running. */
  listeningPorts: readonly number[];
  writableBinDirectory?: string;
}

/** k0s's service, as systemd or OpenRC has it on disk. */
export interface Unit {
  service: 'k0scontroller' | 'k0sworker';
  role: Role;
  flags: Flags;
  enabled: boolean;
  sha256: string;
  /** Of the unit as we left it. */
  recordedSha256?: string;
  environment: Readonly<Record<string, Sensitive>>;
  /** The variables that systemd shows to every user, and whether the unit itself or its drop-in sets each. */
  exposed: Readonly<Record<string, 'unit' | 'drop-in'>>;
}

/** The service's main process, as /proc shows it. */
export interface Process {
  pid: number;
  version?: string;
  flags: Flags;
  environment: Readonly<Record<string, Sensitive>>;
}

export interface FileFacts {
  sha256: string;
  mode: number;
  /** The name, then the number. */
  user: readonly string[];
  group: readonly string[];
}

/** A directory that `k0s reset` deletes. */
export interface DirectoryFacts {
  /** With every symbolic link resolved. */
  realPath: string;
  entries: readonly string[];
}

/** What a `node` block is compared with. */
export interface NodeFacts {
  /** Of those that the file names. */
  modules: readonly string[];
  sysctls: Readonly<Record<string, string>>;
  firewall?: Firewall;
  firewallRules: readonly string[];
  addedRules: readonly { backend: string; rule: string }[];
  activeUnits: readonly string[];
  /** What the host has at `node.caCert`. */
  ca?: string;
}

export interface Certificate {
  name: string;
  ca: boolean;
  expiresAt: string;
}

/** `progress` is `done`, `closed`, or the life that the host was in when its turn began. */
export interface RollMark {
  id: string;
  purpose: string;
  progress: string;
}

/** Empty unless they were asked for. */
export interface Details {
  lastBackupAt?: string;
  etcdWrittenAt?: string;
  etcd?: { sizeBytes: number; raftIndex: number; alarms: readonly string[] };
}

/** All that one probe learns of a host. */
export interface HostFacts {
  node: NodeFacts;
  certificates: readonly Certificate[];
  roll?: RollMark;
  /** Who last held the cluster lock there, and whether they have let go. */
  lastLock: string;
  details: Details;
  machine: Machine;
  record?: HostRecord;
  /** Where the unit has things, or where the file would put them. */
  paths: { binary: string; dataDir: string; config: string; token: string };
  /** Each is absent while it does not exist. */
  directories: { data?: DirectoryFacts; kubelet?: DirectoryFacts };
  binary?: { sha256: string; version?: string };
  unit?: Unit;
  process?: Process;
  /** Absent when there is no file, or it is not YAML. */
  config?: ValueMap;
  configSha256?: string;
  /** The cluster's CA, as a controller or a kubelet holds it. */
  caCertificate?: string;
  datastore?: 'etcd' | 'kine';
  etcdVersion?: string;
  /** The API server that the kubelet follows. Present once it has joined. */
  kubeletServer?: string;
  /** Of a join token that is still on disk. */
  tokenSha256?: string;
  apiReady: boolean;
  /** containerd's drop-ins by path: those in place, and the originals that we keep of some. */
  dropIns: Readonly<Record<'present' | 'original', Readonly<Record<string, DropInFormat>>>>;
  files: Readonly<Record<string, FileFacts>>;
  /** The paths at which we have replaced somebody's file, and keep it to put it back. */
  originals: readonly string[];
  /** The digest of each file of each directory under the manifest directory. */
  stacks: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** The phase of a transaction that has not ended. */
  transaction?: string;
}

export interface EtcdMember {
  name: string;
  address: string;
  /** It has joined, and has no vote yet. */
  learner?: boolean;
}

/** What the API says of the cluster as a whole. */
export interface ClusterFacts {
  nodes: readonly KubeNode[];
  systemPods: readonly KubePod[];
  /** Absent where k0s does not run etcd itself. */
  members?: readonly EtcdMember[];
  /** Ids of join tokens that a run of ours left behind. */
  leftoverTokens: readonly string[];
  charts: readonly KubeChart[];
  dynamicConfig?: ValueMap;
  /** Says which of its fields this version keeps. */
  configSchema?: Schema;
  /** The state of an Autopilot plan of ours. */
  autopilot?: string;
  /** The objects of stacks, and those that the file declares beside them. */
  objects: Sensitive<readonly KubeObject[]>;
}

export interface ObservedHost {
  host: Host;
  facts: HostFacts;
}

export interface UnreachableHost {
  host: Host;
  error: K0swayError;
}

export interface Observation {
  hosts: readonly ObservedHost[];
  unreachable: readonly UnreachableHost[];
  /** Absent when no API server answers. */
  live?: ClusterFacts;
}
