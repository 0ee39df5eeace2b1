import type { Cluster, Derived, Host, Install, Stack, ValueMap } from '@k0sway/config';
import type { WantedBinary, WantedFile } from '../artifacts/artifact.js';
import type { ClusterFacts, ObservedHost, UnreachableHost } from '../observe/facts.js';
import type { HostRecord } from '../observe/record.js';
import type { HostState } from '../observe/state.js';
import type { Chart } from './charts.js';
import type { NewDropIns } from './drop-ins.js';
import type { WantedFirewall } from './firewall.js';
import type { Memory } from './identity.js';
import type { WorkerOutlook } from './worker-settings.js';

/** The part of the file that a run acts on. What lies outside it stays as the hosts have it. */
export type Scope = 'all' | 'install' | 'upgrade' | 'manifests' | 'helm' | 'remove' | 'maintain';

/** A part of a host that a run may change. */
export type Aspect = 'binary' | 'service' | 'config' | 'files';

/** `rebuild`: removed, then installed in another role. `leave`: outside the run, but still part of the cluster. */
export type Intent = 'install' | 'keep' | 'rebuild' | 'remove' | 'leave';

/** One host as it is, and as it should be. */
export interface Target extends ObservedHost {
  state: HostState;
  intent: Intent;
  /** What the run may change on it. */
  aspects: ReadonlySet<Aspect>;
  nodeName: string;
  /** For the kubelet, etcd and joining. The first is of the primary family. */
  privateAddresses: readonly string[];
  derived: Derived;
  install: Install;
  /** Its k0s.yaml. Absent on a worker, and where k0s runs on its defaults. */
  config?: ValueMap;
  binary: WantedBinary;
  files: readonly WantedFile[];
  newDropIns: NewDropIns;
  /** The destinations of those that stand for its `node` block or the backup schedule. */
  managed: readonly string[];
  /** The destinations of `files` entries that were placed, and have since left the file. */
  dropped: readonly string[];
  firewall?: WantedFirewall;
  podSubnet?: string;
  /** Set when it needs a pod subnet, and none can be given. */
  whyNoSubnet?: string;
  /** Its record once the run has done its part on the host. */
  record: HostRecord;
}

/** The cluster file, read in the light of what the hosts showed. */
export interface Declaration {
  cluster: Cluster;
  scope: Scope;
  now: Date;
  /** Whether the run covers every host, and so the cluster as a whole. */
  whole: boolean;
  targets: readonly Target[];
  /** Unreachable hosts that the run goes on without. */
  skipped: readonly (UnreachableHost & { selected: boolean })[];
  /** Hosts that are to be removed from the cluster's lists, and cannot or need not be reached. */
  departed: readonly Departed[];
  memory: Memory;
  live?: ClusterFacts;
  /** The controller that founds the cluster, when there is none yet. */
  founder?: Target;
  /** k0s's configuration, before each host's addresses go in. */
  config?: ValueMap;
  dynamic: boolean;
  workers: WorkerOutlook;
  /** Each is absent when the run leaves that part alone. */
  stacks?: readonly Stack[];
  charts?: readonly Chart[];
  /** Charts that wait for one of a lower order, and stacks that wait for those. */
  heldBack: readonly string[];
}

/** A host that is removed without being reached. */
export interface Departed {
  name: string;
  /** Absent when the file no longer lists it. */
  host?: Host;
  nodeName: string;
  addresses: readonly string[];
}
