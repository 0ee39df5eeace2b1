import type { MaybeSensitive, Sensitive, VaultSettings } from '@k0sway/secrets';
import type { Connection } from './connection.js';
import type { MaintenanceWindow } from './maintenance-window.js';
import type { NodeMarks, NodePreparation } from './node.js';

export type Role = 'single' | 'controller' | 'controller+worker' | 'worker';
export type Architecture = 'amd64' | 'arm64' | 'arm' | 'riscv64';

/** Parsed YAML in which secrets are wrapped. */
export type Value = string | number | boolean | null | Sensitive | readonly Value[] | ValueMap;
export interface ValueMap {
  readonly [key: string]: Value | undefined;
}

/** A checked cluster file: defaults filled in, local paths absolute, globs expanded, secrets resolved. */
export interface Cluster {
  name: string;
  /** The user's name in the admin kubeconfig. */
  adminUser: string;
  /** The folder of the cluster file. */
  directory: string;
  hosts: readonly Host[];
  k0s: K0s;
  pools: Readonly<Record<string, Pool>>;
  stacks: readonly Stack[];
  /** Other documents in the file. They are applied as by `kubectl apply`, and never pruned. */
  objects: readonly KubernetesObject[];
  /** A timer on each controller. */
  backups?: { schedule: string; keep: number };
  options: Options;
  vault: VaultSettings;
  /** Every secret that the file holds or refers to, for redaction. */
  secrets: readonly Sensitive[];
}

export type Digests = Readonly<Partial<Record<Architecture, string>>>;

export interface K0s {
  /** Normalised, as `v1.34.3+k0s.0`. */
  version?: string;
  versionChannel: 'stable' | 'latest';
  sha256: Digests;
  /** Stands in for the releases' base URL. No trailing slash. */
  mirror?: string;
  /** Sent as a bearer token with downloads of k0s. */
  downloadToken?: Sensitive;
  dynamicConfig: boolean;
  /** k0s's ClusterConfig. Absent when the file states none. */
  config?: ValueMap;
  /** Joins a file of workers alone to a cluster that is managed elsewhere. */
  joinToken?: Sensitive;
  /** Image bundles for every host that runs pods. */
  imageBundles: readonly ImageBundle[];
}

/** A URL still holds its `%v` and `%p` tokens. */
export type ImageBundle = { sha256: Digests } & (
  { from: 'release' } | { from: 'path'; path: string } | { from: 'url'; url: string }
);

export type BinarySource =
  | { from: 'existing' }
  | { from: 'path'; path: string }
  /** Fetched once into the local cache, then uploaded. */
  | { from: 'cache' }
  /** Fetched by the host, from the release unless there is a URL, which still holds its tokens. */
  | { from: 'host'; url?: string };

export type HookAction = 'connect' | 'apply' | 'install' | 'upgrade' | 'reset' | 'backup';
export type Hooks = Partial<Record<HookAction, Partial<Record<'before' | 'after', readonly string[]>>>>;

/** Flags by long name without dashes. A bare flag has the value `true`; a repeated one has several. */
export type Flags = Readonly<Record<string, readonly string[]>>;

export interface Host {
  /** Unique in the file: `hostname`, else the address, with the port when the file states one but 22. */
  name: string;
  role: Role;
  connection: Connection;
  /** The node's name, in lower case. */
  hostname?: string;
  pool?: string;
  reset: boolean;
  privateInterface?: string;
  /** At most one for each address family. */
  privateAddresses: readonly string[];
  noTaints: boolean;
  binary: BinarySource;
  /** Remote paths, where the file or its install flags state them. */
  installPath?: string;
  dataDir?: string;
  kubeletRootDir?: string;
  configPath?: string;
  tokenPath?: string;
  /** Install flags, less those that the fields above and `k0s.dynamicConfig` have taken over. */
  flags: Flags;
  /** The names of those whose values are not to be shown. */
  secretFlags?: readonly string[];
  environment: Readonly<Record<string, MaybeSensitive>>;
  files: readonly HostFile[];
  hooks: Hooks;
  /** Run as root, after `hooks`. Only plugins set these. */
  rootHooks?: Hooks;
  node?: NodePreparation;
  marks: NodeMarks;
  /** A Cluster API bootstrap config, in `file` or among `Cluster.objects`. `@k0sway/bootstrap` folds it in. */
  bootstrap?: { kind: 'K0sWorkerConfig' | 'K0sControllerConfig'; name: string; file?: string };
}

export type FileSource =
  | { from: 'path'; path: string }
  | { from: 'data'; data: MaybeSensitive }
  /** Fetched by the host. The URL, and a destination taken from it, still hold their tokens. */
  | { from: 'url'; url: string; sha256?: string };

export interface HostFile {
  source: FileSource;
  destination: string;
  mode: number;
  /** For directories that have to be created. */
  directoryMode: number;
  user?: string;
  group?: string;
  /** Whether a change restarts k0s. Absent: only when k0s reads the file at its start. */
  restart?: boolean;
}

export type MaxUnavailable = { count: number } | { percent: number };

export interface Pool {
  /** For its workers, in place of the cluster's version and digests. */
  version?: string;
  sha256?: Digests;
  maxUnavailable?: MaxUnavailable;
  maintenanceWindow?: MaintenanceWindow;
  allowReplace?: boolean;
}

export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
  /** It stands in the cluster file itself, where variables are filled in. */
  inline?: boolean;
  /** The whole object as written. */
  body: Sensitive<Record<string, unknown>>;
}

export interface StackFile {
  /** A flat name that ends in `.yaml`, the only kind that k0s reads. */
  name: string;
  content: Sensitive;
  objects: readonly KubernetesObject[];
}

export interface Stack {
  name: string;
  files: readonly StackFile[];
  /** Names of charts that must be reconciled first. */
  after: readonly string[];
  /** Hand the stack's objects over to another tool: stop managing them, and prune nothing. */
  release: boolean;
}

/** What stands between one host of a rollout and the next. */
export interface Gates {
  beforeDrain: readonly string[];
  afterUncordon: readonly string[];
  conditions: readonly (Omit<KubernetesObject, 'body'> & { condition: string })[];
  timeoutMs: number;
  soakMs: number;
}

export interface Options {
  wait: { enabled: boolean; timeoutMs: number };
  /** How long k0s may take to become healthy on one host. */
  startTimeoutMs: number;
  drain: {
    enabled: boolean;
    force: boolean;
    ignoreDaemonSets: boolean;
    deleteEmptyDirData: boolean;
    /** Absent: each pod's own. */
    gracePeriodMs?: number;
    timeoutMs: number;
    podSelector?: string;
    skipWaitForDeleteTimeoutMs: number;
  };
  concurrency: { limit: number; uploads: number };
  maxUnavailable: MaxUnavailable;
  /** For hosts whose pool has none. */
  maintenanceWindow?: MaintenanceWindow;
  gates: Gates;
  evictTaint?: {
    key: string;
    value: string;
    effect: 'NoExecute' | 'NoSchedule' | 'PreferNoSchedule';
    controllerWorkers: boolean;
  };
  /** The API's URL in kubeconfigs, where it cannot be derived (a tunnel, a forwarded port). */
  kubeconfigServer?: string;
}
